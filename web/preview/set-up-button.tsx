import { WandSparkles } from "lucide-react";
import type { ComponentProps } from "react";
import { Button } from "../ui/button.tsx";
import type { PreviewActions } from "./preview-actions.ts";

type SetUpButtonProps = { actions: PreviewActions; onSent?(): void } & ComponentProps<typeof Button>;

export function SetUpButton({ actions, onSent, ...props }: SetUpButtonProps) {
  if (!actions.setUp) return null;
  return (
    <Button
      title="Codex reads the project and tries other settings. No file is changed."
      disabled={actions.turnIsRunning}
      onClick={() => {
        actions.setUp?.();
        onSent?.();
      }}
      {...props}
    >
      <WandSparkles />
      Set it up for me
    </Button>
  );
}
