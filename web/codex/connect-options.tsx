import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { ApiKeyRequest } from "../../worker/protocol/api/codex-auth.ts";
import { codexApi } from "../lib/api/codex.ts";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { Field, SECRET } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loading } from "../ui/spinner.tsx";

export function ConnectOptions({ onConnected }: { onConnected(): void }) {
  const status = useQuery({ queryKey: ["codex", "popup"], queryFn: codexApi.statusForPopup });
  const chatGpt = useMutation({
    mutationFn: codexApi.authorizeChatGpt,
    onSuccess: ({ auth_url }) => location.assign(auth_url),
  });

  if (status.isPending) return <Loading label="Loading…" />;
  if (!status.data) {
    return (
      <Notice title={errorText(status.error, "Failed to open Codex login")}>
        Close this window and choose Connect Codex again.
      </Notice>
    );
  }

  const { chatgpt_available: offersChatGpt } = status.data;
  return (
    <div className="flex flex-col gap-4">
      {offersChatGpt && (
        <>
          {chatGpt.error && <Notice>{errorText(chatGpt.error, "Failed to start Codex login")}</Notice>}
          <Button variant="primary" size="lg" busy={chatGpt.isPending} onClick={() => chatGpt.mutate()}>
            Continue with ChatGPT
          </Button>
          <p className="my-1 flex items-center gap-3 text-xs text-muted before:flex-1 before:border-t before:border-line after:flex-1 after:border-t after:border-line">
            or pay as you go
          </p>
        </>
      )}
      <ApiKeyForm isOnlyOption={!offersChatGpt} onConnected={onConnected} />
    </div>
  );
}

function ApiKeyForm({ isOnlyOption, onConnected }: { isOnlyOption: boolean; onConnected(): void }) {
  const [key, setKey] = useState("");
  const connect = useMutation({ mutationFn: codexApi.connectApiKey, onSuccess: onConnected });
  const checked = ApiKeyRequest.safeParse({ api_key: key });

  return (
    <Form
      error={connect.error && errorText(connect.error, "The key could not be checked. Please try again.")}
      onSubmit={() => connect.mutate(key)}
    >
      <Field
        label="OpenAI API key"
        {...SECRET}
        placeholder="sk-…"
        hint="It is stored encrypted, and your project's code never sees it."
        errors={key.trim() ? checked.error?.issues.map(({ message }) => message) : []}
        value={key}
        onValue={(value) => {
          connect.reset();
          setKey(value);
        }}
      />
      <Button
        type="submit"
        variant={isOnlyOption ? "primary" : "secondary"}
        size="lg"
        busy={connect.isPending}
        disabled={!checked.success}
      >
        Connect with key
      </Button>
    </Form>
  );
}
