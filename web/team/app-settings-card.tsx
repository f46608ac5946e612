import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";
import type { App, UpdateApp } from "../../worker/protocol/api/apps.ts";
import { MAX_TITLE_CHARS } from "../../worker/protocol/common/limits.ts";
import { appsApi } from "../lib/api/apps.ts";
import { errorText } from "../lib/api-error.ts";
import { refetchApps } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import { Field, SECRET, VERBATIM } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { SectionCard } from "../ui/section-card.tsx";

export function AppSettingsCard({ app }: { app: App }) {
  const navigate = useNavigate();
  // The name is undefined until it is edited, so that saving the key never puts an older name back.
  const [name, setName] = useState<string>();
  const [key, setKey] = useState("");
  const [isDeleting, setIsDeleting] = useState(false);
  const save = useMutation({
    mutationFn: (change: UpdateApp) => appsApi.update(app.id, change),
    onSuccess: async () => {
      await refetchApps();
      setKey("");
      setName(undefined);
    },
    gcTime: 0,
  });

  return (
    <SectionCard title="Settings">
      <Form
        error={save.error && errorText(save.error, "Failed to save the app. Please try again.")}
        onSubmit={() => save.mutate({ name, api_key: key.trim() || undefined })}
      >
        <Field label="Name" maxLength={MAX_TITLE_CHARS} value={name ?? app.name} onValue={setName} />
        <Field
          label="OpenAI API key for the team"
          placeholder={app.api_key ? `Saved: ${app.api_key}` : "sk-…"}
          hint="It pays for members who have not connected Codex themselves, for as long as you are an owner."
          {...VERBATIM}
          {...SECRET}
          value={key}
          onValue={setKey}
        />
        <p className="text-xs text-muted">
          Variables, allowed hosts and notes are set in any of the app's sessions, and hold for all. So do the test
          users, and New change starts as the first.
        </p>
        <div className="flex flex-wrap gap-2">
          <Button
            type="submit"
            size="sm"
            variant="primary"
            busy={save.isPending}
            disabled={(name ?? app.name) === app.name && !key}
          >
            Save
          </Button>
          {app.api_key && (
            <Button size="sm" onClick={() => save.mutate({ api_key: null })}>
              Remove key
            </Button>
          )}
          <Button size="sm" variant="danger" className="ml-auto" onClick={() => setIsDeleting(true)}>
            Delete app
          </Button>
        </div>
      </Form>
      {isDeleting && (
        <ConfirmDialog
          title="Delete this app?"
          description={`“${app.name}” goes for good and for everyone, with its settings and all of its sessions. Their review links and published addresses stop working. Your repository is not touched.`}
          confirmLabel="Delete app"
          failure="Failed to delete the app"
          action={() => appsApi.delete(app.id).then(() => navigate("/dashboard"))}
          onClose={() => setIsDeleting(false)}
        />
      )}
    </SectionCard>
  );
}
