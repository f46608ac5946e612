import { useState } from "react";
import { clearAuthError } from "../lib/identity.ts";
import { Dialog } from "../ui/dialog.tsx";
import { CredentialsForm } from "./credentials-form.tsx";

export default function SignInDialog({ onClose }: { onClose(): void }) {
  const [registering, setRegistering] = useState(false);

  function toggle() {
    clearAuthError();
    setRegistering(!registering);
  }

  return (
    <Dialog
      title={registering ? "Sign Up" : "Sign In"}
      description={registering ? "Create an account to keep your sessions." : "Pick up where you left off."}
      onClose={onClose}
    >
      <CredentialsForm registering={registering} onDone={onClose} />
      <p className="mt-5 text-center text-muted">
        {registering ? "Already have an account? " : "New to reshape? "}
        <button type="button" className="link" onClick={toggle}>
          {registering ? "Sign In" : "Sign Up"}
        </button>
      </p>
    </Dialog>
  );
}
