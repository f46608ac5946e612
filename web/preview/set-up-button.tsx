import { WandSparkles } from "lucide-react";
import type { ComponentProps } from "react";
import { Button } from "../ui/button.tsx";
import type { PreviewActions } from "./preview-actions.ts";

export function SetUpButton({ actions, ...props }: { actions: PreviewActions } & ComponentProps<typeof Button>) {
  if (!actions.setUp) return null;
  return (
    <Button
      title="Codex reads the project and tries other settings. No file is changed."
      disabled={actions.turnIsRunning}
      onClick={actions.setUp}
      {...props}
    >
      <WandSparkles />
      Set it up for me
    </Button>
  );
}
