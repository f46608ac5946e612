import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, useState } from "react";
import { projectsApi, SAVE_FAILED } from "../lib/api/projects.ts";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, VERBATIM } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { useMay } from "../ui/role.tsx";
import type { PreviewStore } from "./preview-store.ts";

type StagingApiButtonProps = { sessionId: string; preview: PreviewStore } & ComponentProps<typeof Button>;

/** Offers to run the front end alone, against an API that runs elsewhere. */
export function StagingApiButton({ sessionId, preview, ...props }: StagingApiButtonProps) {
  const [address, setAddress] = useState<string>();
  const save = useMutation({
    async mutationFn(staging_api: string) {
      const [saved, detected] = await Promise.all([projectsApi.settings(sessionId), projectsApi.analyze(sessionId)]);
      const { allowed_hosts } = saved;
      const { runtimes, setup = [] } = saved.recipe ?? detected.recipe ?? {};
      const frontEnds = setup.filter(({ kind, folder }) => kind === "generate" && folder === detected.root);
      const changes = {
        recipe: { runtimes, services: [], setup: frontEnds, processes: [], staging_api },
        allowed_hosts: [...allowed_hosts, staging_api],
      };
      await projectsApi.updateSettings(sessionId, changes);
      setAddress(undefined);
      await preview.onSettingsSaved(changes);
    },
  });
  if (!useMay("owner")) return null;
  return (
    <>
      <Button onClick={() => setAddress("")} {...props}>
        Use a staging API
      </Button>
      {address !== undefined && (
        <Dialog
          title="Use a staging API"
          description="Only the front end runs here, and its requests go to this address. What you save in the preview is saved there."
          onClose={() => setAddress(undefined)}
        >
          <Form error={save.error && errorText(save.error, SAVE_FAILED)} onSubmit={() => save.mutate(address)}>
            <Field
              required
              label="The API's address"
              placeholder="https://staging.company.com"
              {...VERBATIM}
              value={address}
              onValue={setAddress}
            />
            <Button type="submit" variant="primary" busy={save.isPending}>
              Save and restart
            </Button>
          </Form>
        </Dialog>
      )}
    </>
  );
}
