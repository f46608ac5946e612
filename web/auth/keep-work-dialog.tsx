import { useState } from "react";
import { Dialog } from "../ui/dialog.tsx";
import { toast } from "../ui/toasts.tsx";
import { CredentialsForm } from "./credentials-form.tsx";
import { FullAccountForm } from "./full-account-form.tsx";
import { WaysIn } from "./ways-in.tsx";

export function KeepWorkDialog({ onClose }: { onClose(): void }) {
  const [hasAccount, setHasAccount] = useState(false);

  function onDone() {
    toast(
      "good",
      hasAccount ? "You are signed in, and your work came along." : "Your account is ready, and your work is in it.",
    );
    onClose();
  }

  return (
    <Dialog
      title="Keep this work"
      description={
        hasAccount
          ? "Sign in. Your sessions here join those in your account."
          : "Create a full account. Your sessions come with you, and you can sign in from anywhere."
      }
      onClose={onClose}
    >
      <WaysIn>{hasAccount ? <CredentialsForm onDone={onDone} /> : <FullAccountForm onDone={onDone} />}</WaysIn>
      <p className="mt-5 text-center text-muted">
        {hasAccount ? "New to reshape? " : "Already have an account? "}
        <button type="button" className="link" onClick={() => setHasAccount(!hasAccount)}>
          {hasAccount ? "Create an account" : "Sign in"}
        </button>
      </p>
    </Dialog>
  );
}
