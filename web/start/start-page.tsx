import { useQuery } from "@tanstack/react-query";
import { MessageSquarePlus, Plus } from "lucide-react";
import { useState } from "react";
import { Navigate } from "react-router";
import { useSnapshot } from "valtio";
import { authApi } from "../lib/api/auth.ts";
import { identity } from "../lib/identity.ts";
import { useSignInOptions } from "../lib/sign-in-options.ts";
import { SessionList } from "../sessions/session-list.tsx";
import { AppList } from "../team/app-list.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { useTitle } from "../ui/use-title.ts";
import { CreateSessionDialog } from "./create-session-dialog.tsx";
import { DemoGallery } from "./demo-gallery.tsx";

export default function StartPage() {
  useTitle("Chat");
  const { token } = useSnapshot(identity);
  const guest = useQuery({ queryKey: ["guest"], queryFn: authApi.guestStatus, enabled: !token, gcTime: 0 });
  const [creating, setCreating] = useState(false);
  const options = useSignInOptions();
  if (!token && options?.has_demo === false) return <Navigate to="/login" replace />;

  return (
    <div className="mx-auto w-full max-w-3xl space-y-5 px-4 pb-12 sm:pt-6">
      <EmptyState
        heading="h1"
        icon={<MessageSquarePlus />}
        title="Start a new chat session"
        actions={
          <Button variant="primary" size="lg" onClick={() => setCreating(true)}>
            <Plus />
            Create New Session
          </Button>
        }
      >
        A session is one app and the conversation that shapes it.
      </EmptyState>
      {(token || guest.data?.is_guest) && (
        <>
          <AppList />
          <SessionList />
        </>
      )}
      <DemoGallery />
      {creating && <CreateSessionDialog onClose={() => setCreating(false)} />}
    </div>
  );
}
