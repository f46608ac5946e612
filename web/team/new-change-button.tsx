import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ComponentProps } from "react";
import { useNavigate } from "react-router";
import type { App } from "../../worker/protocol/api/apps.ts";
import { sessionsApi } from "../lib/api/sessions.ts";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { toast } from "../ui/toasts.tsx";

export function NewChangeButton({ app, ...props }: { app: App } & ComponentProps<typeof Button>) {
  const navigate = useNavigate();
  const { mutate, isPending, isSuccess } = useMutation({
    mutationFn: () => sessionsApi.create({ app_id: app.id }),
    onError: (error) => toast("bad", errorText(error, "Failed to create session")),
  });
  if (app.role === "viewer") return null;
  return (
    <Button
      variant="primary"
      aria-description={app.name}
      busy={isPending || isSuccess}
      onClick={() => mutate(undefined, { onSuccess: ({ id }) => navigate(`/chat/${id}`) })}
      {...props}
    >
      {!isPending && !isSuccess && <Plus />}
      New change
    </Button>
  );
}
