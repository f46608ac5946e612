import { useState } from "react";
import { useNavigate } from "react-router";
import { identity } from "../lib/identity.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import { logout } from "./auth-actions.ts";

export default function SignOutButton() {
  const navigate = useNavigate();
  const [confirming, setConfirming] = useState(false);

  async function signOut() {
    await navigate("/");
    await logout();
  }

  return (
    <>
      <Button size="sm" onClick={() => (identity.user?.user_type === "demo" ? setConfirming(true) : signOut())}>
        Sign Out
      </Button>
      {confirming && (
        <ConfirmDialog
          title="Leave this demo account?"
          description="A demo account has no password to sign back in with. To hold on to its sessions, choose “Keep this work” under Account first."
          confirmLabel="Sign Out"
          failure="Failed to sign out"
          action={signOut}
          onClose={() => setConfirming(false)}
        />
      )}
    </>
  );
}
