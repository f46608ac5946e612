import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { GitHubAccount } from "../../worker/protocol/api/export.ts";
import { errorText } from "../lib/api-error.ts";
import { gitHubAccountQuery } from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";
import { Button } from "../ui/button.tsx";
import { Field, SECRET } from "../ui/field.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { toast } from "../ui/toasts.tsx";
import { exportApi } from "./api.ts";

const onSuccess = (account: GitHubAccount) => queryClient.setQueryData(gitHubAccountQuery.queryKey, account);

export function TokenForm({ site }: { site: string }) {
  const [token, setToken] = useState("");
  const connect = useMutation({ mutationFn: () => exportApi.connect(token), onSuccess });
  const link = `${site}/settings/tokens/new?scopes=repo,workflow&description=reshape`;
  return (
    <Form
      error={connect.error && errorText(connect.error, "The token could not be checked.")}
      onSubmit={connect.mutate}
    >
      <p className="text-[13px]/5 text-muted">
        <a href={link} target="_blank" rel="noreferrer" className="font-medium text-accent-ink underline">
          Make a token on GitHub
        </a>{" "}
        (the permissions are filled in), and paste it here. With single sign-on, also choose Configure SSO beside it. If
        your organisation allows only fine-grained tokens, make one that may write Contents, Pull requests and
        Workflows, and read Actions and Commit statuses. GitHub shows such a token no checks of other apps.
      </p>
      <Field
        label="GitHub token"
        hint="It is stored encrypted, and you can remove it at any time."
        value={token}
        onValue={setToken}
        {...SECRET}
      />
      <FormActions>
        <Button type="submit" variant="primary" busy={connect.isPending} disabled={!token.trim()}>
          Connect GitHub
        </Button>
      </FormActions>
    </Form>
  );
}

export function ConnectedAs({ login }: { login: string }) {
  const remove = useMutation({
    mutationFn: exportApi.disconnect,
    onSuccess,
    onError: (error) => toast("bad", errorText(error, "The token could not be removed.")),
  });
  return (
    <div className="flex items-center gap-3 rounded-lg bg-sunken py-1.5 pr-1.5 pl-3 text-[13px]">
      <p className="min-w-0 flex-1 wrap-anywhere">
        Connected as <span className="font-medium">{login}</span>
      </p>
      <Button size="sm" busy={remove.isPending} onClick={() => remove.mutate()}>
        Remove token
      </Button>
    </div>
  );
}
