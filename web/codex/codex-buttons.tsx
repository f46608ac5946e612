import { Plug } from "lucide-react";
import type { ComponentProps } from "react";
import { useSnapshot } from "valtio";
import { Button } from "../ui/button.tsx";
import { Spinner } from "../ui/spinner.tsx";
import { codexActivity, connectCodex, removeCodex } from "./codex-store.ts";

type Props = ComponentProps<typeof Button>;

/** The button stays enabled while waiting, since we cannot tell whether the user has closed the popup. */
export function ConnectCodexButton({ children = "Connect Codex", ...props }: Props) {
  const { waiting } = useSnapshot(codexActivity);
  return (
    <Button onClick={connectCodex} {...props}>
      {waiting ? <Spinner /> : <Plug />}
      {children}
    </Button>
  );
}

export function RemoveCodexButton(props: Props) {
  const { removing } = useSnapshot(codexActivity);
  return (
    <Button busy={removing} onClick={removeCodex} {...props}>
      Remove Codex
    </Button>
  );
}
