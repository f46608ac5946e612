import { useState } from "react";
import { useNavigate } from "react-router";
import { clearAuthError } from "../lib/identity.ts";
import { Dialog } from "../ui/dialog.tsx";
import { CredentialsForm } from "./credentials-form.tsx";
import { resumeAfterSignIn } from "./destination.ts";
import { NewHere, WaysIn } from "./ways-in.tsx";

export default function SignInDialog({ onClose }: { onClose(): void }) {
  const [registering, setRegistering] = useState(false);
  const navigate = useNavigate();

  function onDone() {
    const destination = resumeAfterSignIn();
    onClose();
    // A new account owns no session yet, so it does not go to the remembered page.
    if (destination && !registering) navigate(destination);
  }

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
      <WaysIn>
        <CredentialsForm registering={registering} onDone={onDone} />
      </WaysIn>
      <NewHere>
        {registering ? "Already have an account? " : "New to reshape? "}
        <button type="button" className="link" onClick={toggle}>
          {registering ? "Sign In" : "Sign Up"}
        </button>
      </NewHere>
    </Dialog>
  );
}
