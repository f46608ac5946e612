import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useSnapshot } from "valtio";
import { TestStep } from "../../worker/protocol/api/acceptance-tests.ts";
import { describeTestStep } from "../../worker/protocol/common/test-wording.ts";
import { testsApi } from "../lib/api/tests.ts";
import { errorText } from "../lib/api-error.ts";
import { countOf } from "../lib/format.ts";
import { testsQuery } from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import type { RecordingStore } from "./recording-store.ts";

const INPUT =
  "min-h-8 min-w-0 flex-1 basis-48 rounded-lg border border-line-strong bg-surface px-2.5 text-[13px] text-ink";

interface RecordingNoticeProps {
  sessionId: string;
  recording: RecordingStore;
  /** Returns the test user as whom the preview is signed in, if any. */
  userName(): string | undefined;
  onKept(): void;
}

export function RecordingNotice(props: RecordingNoticeProps) {
  return useSnapshot(props.recording.state).steps && <RecordingForm {...props} />;
}

function RecordingForm({ sessionId, recording, userName, onKept }: RecordingNoticeProps) {
  const steps = TestStep.array().catch([]).parse(useSnapshot(recording.state).steps);
  const [title, setTitle] = useState("");
  const [expected, setExpected] = useState("");
  const keep = useMutation({
    mutationFn: () =>
      testsApi.record(sessionId, {
        title,
        steps: [...steps, { expect: expected }],
        as: userName(),
        view_id: recording.viewId,
      }),
    onSuccess(tests) {
      queryClient.setQueryData(testsQuery(sessionId).queryKey, tests);
      recording.stop();
      onKept();
    },
  });
  const last = steps.at(-1);
  return (
    <Notice tone="accent">
      <form
        aria-label="This must keep working"
        className="flex flex-wrap items-center gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          keep.mutate();
        }}
      >
        <p className="basis-full">
          <strong className="font-medium">Recording.</strong> Do what must keep working, then say how to tell that it
          did.
          <span className="block truncate text-xs">
            {countOf(steps.length, "step")}
            {last && `. The last: ${describeTestStep(last)}`}
          </span>
        </p>
        <input
          required
          aria-label="What must keep working"
          placeholder="What must keep working?"
          maxLength={140}
          className={INPUT}
          value={title}
          onChange={({ target }) => setTitle(target.value)}
        />
        <input
          required
          aria-label="Words that must show at the end"
          placeholder="Words that must show at the end"
          maxLength={190}
          className={INPUT}
          value={expected}
          onChange={({ target }) => setExpected(target.value)}
        />
        <Button type="submit" size="sm" variant="primary" busy={keep.isPending}>
          Keep as a test
        </Button>
        <Button size="sm" disabled={keep.isPending} onClick={() => recording.stop()}>
          Cancel
        </Button>
        {keep.error && (
          <p role="alert" className="basis-full text-[13px] text-bad">
            {errorText(keep.error, "The test was not kept. Please try again.")}
          </p>
        )}
      </form>
    </Notice>
  );
}
