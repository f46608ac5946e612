import { useMutation } from "@tanstack/react-query";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { toast } from "../ui/toasts.tsx";
import { exportApi } from "./api.ts";

/** Starts an update, which brings in what engineers have pushed to the pull request. */
export function BringInButton({ sessionId, onStarted }: { sessionId: string; onStarted(): void }) {
  const update = useMutation({
    mutationFn: () => exportApi.update(sessionId, ""),
    onSuccess: onStarted,
    onError: (error) => toast("bad", errorText(error, "The update could not start.")),
  });
  return (
    <Button size="sm" variant="primary" busy={update.isPending} onClick={() => update.mutate()}>
      Bring in their commits
    </Button>
  );
}
