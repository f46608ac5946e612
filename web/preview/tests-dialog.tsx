import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleDot, ListChecks, Trash2 } from "lucide-react";
import { useState } from "react";
import type { KeptTest } from "../../worker/protocol/api/acceptance-tests.ts";
import { describeTestStep, describeUser } from "../../worker/protocol/common/test-wording.ts";
import { testsApi } from "../lib/api/tests.ts";
import { errorText } from "../lib/api-error.ts";
import { numbered } from "../lib/format.ts";
import { testsQuery } from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Folded } from "../ui/folded.tsx";
import { Notice } from "../ui/notice.tsx";
import { useMay } from "../ui/role.tsx";

function factsAbout({ is_of_app, is_recorded, version_id, as }: KeptTest): string {
  const origin = is_of_app ? "For every change of this app" : is_recorded ? "Recorded" : `From version ${version_id}`;
  return as === undefined ? origin : `${origin} · as ${describeUser(as)}`;
}

interface TestsDialogProps {
  sessionId: string;
  canRecord: boolean;
  onRecord(): void;
  onClose(): void;
}

export function TestsDialog({ sessionId, canRecord, onRecord, onClose }: TestsDialogProps) {
  const { data: tests, error } = useQuery(testsQuery(sessionId));
  const [doubted, setDoubted] = useState<string>();
  const mayEdit = useMay("editor");
  const remove = useMutation({
    mutationFn: (id: string) => testsApi.remove(sessionId, id),
    onSuccess: (left) => queryClient.setQueryData(testsQuery(sessionId).queryKey, left),
  });
  const failure = error ?? remove.error;
  return (
    <Dialog
      roomy
      title="Tests"
      description="A change that breaks one of these is repaired, or taken back."
      onClose={onClose}
    >
      <div className="space-y-3">
        {failure && <Notice>{errorText(failure, "That did not work. Please try again.")}</Notice>}
        {tests?.length === 0 && (
          <EmptyState icon={<ListChecks />} title="No tests yet">
            A change of what the app does brings its own. You can record one too.
          </EmptyState>
        )}
        <ul aria-label="Tests" className="max-h-[55vh] divide-y overflow-y-auto empty:hidden">
          {tests?.toReversed().map((test) => (
            <li key={test.id} className="flex items-start gap-2 py-2">
              <div className="min-w-0 flex-1 wrap-anywhere">
                <p>{test.title}</p>
                {test.failed_in !== undefined && (
                  <p className="text-xs/5 text-warn">
                    It fails in version {test.failed_in}, so it guards nothing now. Have the app mended, or remove it.
                  </p>
                )}
                <Folded title={factsAbout(test)}>
                  <ol className="list-decimal pl-4 text-xs/5">
                    {numbered(test.steps).map(({ item, number }) => (
                      <li key={number}>{describeTestStep(item)}</li>
                    ))}
                  </ol>
                </Folded>
              </div>
              {mayEdit &&
                (doubted === test.id ? (
                  <Button
                    autoFocus
                    size="sm"
                    variant="danger"
                    busy={remove.isPending}
                    onClick={() => remove.mutate(test.id)}
                  >
                    Remove for good
                  </Button>
                ) : (
                  <IconButton icon={Trash2} label={`Remove: ${test.title}`} onClick={() => setDoubted(test.id)} />
                ))}
            </li>
          ))}
        </ul>
        {mayEdit && (
          <Button disabled={!canRecord} onClick={onRecord}>
            <CircleDot />
            Record: this must keep working
          </Button>
        )}
      </div>
    </Dialog>
  );
}
