import { Dialog } from "../ui/dialog.tsx";
import { toast } from "../ui/toasts.tsx";
import { FullAccountForm } from "./full-account-form.tsx";

export function KeepWorkDialog({ onClose }: { onClose(): void }) {
  function onDone() {
    toast("good", "Your account is ready, and your work is in it.");
    onClose();
  }

  return (
    <Dialog
      title="Keep this work"
      description="Create a full account. Your sessions come with you, and you can sign in from anywhere."
      onClose={onClose}
    >
      <FullAccountForm onDone={onDone} />
    </Dialog>
  );
}
