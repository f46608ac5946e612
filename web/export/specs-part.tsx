import { useMutation } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";
import { errorText } from "../lib/api-error.ts";
import { countOf } from "../lib/format.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { exportApi } from "./api.ts";
import { Part } from "./part.tsx";

interface SpecsPartProps {
  sessionId: string;
  count: number;
  disabled: boolean;
  onStarted(): void;
}

export function SpecsPart({ sessionId, count, disabled, onStarted }: SpecsPartProps) {
  const add = useMutation({ mutationFn: () => exportApi.addSpecs(sessionId), onSuccess: onStarted });
  const action = (
    <Button size="sm" busy={add.isPending} disabled={disabled} onClick={() => add.mutate()}>
      Add as specs
    </Button>
  );
  const text = `Your project uses Playwright. ${countOf(count, "test")} can join its own, after passing there.`;
  return (
    <Part icon={FlaskConical} title="Send the tests along" text={text} action={action}>
      {add.isError && <Notice>{errorText(add.error, "The specs could not be added.")}</Notice>}
    </Part>
  );
}
