import { useMutation } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { useState } from "react";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { Field, SECRET } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { exportApi } from "./api.ts";
import { Part } from "./part.tsx";

interface UpdatePartProps {
  sessionId: string;
  branch: string | undefined;
  onStarted(): void;
}

export function UpdatePart({ sessionId, branch = "the repository", onStarted }: UpdatePartProps) {
  const [token, setToken] = useState<string>();
  const update = useMutation({ mutationFn: () => exportApi.update(sessionId, token ?? ""), onSuccess: onStarted });
  const action = (
    <Button size="sm" busy={update.isPending} onClick={() => update.mutate()}>
      Update from repository
    </Button>
  );
  return (
    <Part
      icon={RefreshCw}
      title="Your team's latest work"
      text={`Brings in what is new on ${branch}, and on your pull request.`}
      action={action}
    >
      {update.isError && <Notice>{errorText(update.error, "The update could not start.")}</Notice>}
      {token === undefined ? (
        <button
          type="button"
          className="-mt-2 self-start text-xs text-muted underline sm:ml-12"
          onClick={() => setToken("")}
        >
          Add a token for a private repository
        </button>
      ) : (
        <Field
          label="Token for this update"
          hint="Not needed for GitHub once it is connected."
          value={token}
          onValue={setToken}
          autoFocus
          {...SECRET}
        />
      )}
    </Part>
  );
}
