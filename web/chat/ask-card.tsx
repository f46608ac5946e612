import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type Snapshot, useSnapshot } from "valtio";
import type { Ask, Form as AskedForm, FormAnswer } from "../../worker/protocol/api/asks.ts";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { Field, SECRET, VERBATIM } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { useMay } from "../ui/role.tsx";
import { unlessOwn } from "./chat-state.ts";
import type { ChatStore } from "./chat-store.ts";

interface AskCardProps {
  chat: ChatStore;
  id: string;
  ask: Snapshot<Ask>;
  /** This is the answer, once there is one. */
  answer: string | undefined;
}

/** Shows the buttons or the form under something that Codex asks while it works. */
export function AskCard({ chat, id, ask, answer }: AskCardProps) {
  const state = useSnapshot(chat.state);
  const asked = unlessOwn(state, state.turns?.turn?.author);
  if (ask.kind !== "question")
    return answer ? <p className="text-xs text-muted">{answer}</p> : <AskForm chat={chat} id={id} form={ask} />;
  if (answer) return null;
  if (asked)
    return (
      <p className="text-xs text-muted">
        Waiting for <bdi>{asked.name}</bdi> to answer.
      </p>
    );
  return (
    <div className="flex flex-wrap gap-1.5">
      {ask.options.map((option) => (
        <Button
          key={option}
          size="sm"
          className="text-left wrap-anywhere"
          onClick={() => chat.send(option, { answers: id, mode: state.mode === "ask" ? "ask" : undefined })}
        >
          {option}
        </Button>
      ))}
    </div>
  );
}

/** Our own words say what a click grants, since a page may have injected text into Codex's words. */
function wordingOf(form: Snapshot<AskedForm>) {
  switch (form.kind) {
    case "variable":
      return { grant: "Save", text: "It goes into the app's settings. It is not shown in the chat or sent to Codex." };
    case "host":
      return {
        grant: "Allow this host",
        text: `The app's server could then send anything that it has to ${form.host}.`,
      };
    case "saving":
      return {
        grant: "Allow saving",
        text: "The app can reach outside services. Allow this only if they are for testing: Codex, the check and the project's tests could then change data there.",
      };
    case "data_loss":
      return {
        grant: "Remove that data",
        text: `It has been tried on a copy, and your data is not touched yet. ${form.comes_back ? "If you go ahead, an undo brings back what is removed." : "If you go ahead, no undo brings back what is removed."}`,
      };
  }
}

function AskForm({ chat, id, form }: { chat: ChatStore; id: string; form: Snapshot<AskedForm> }) {
  const [value, setValue] = useState("");
  const { mutate, error, isPending } = useMutation({
    mutationFn: (given: FormAnswer) => chat.answerForm(id, given),
    gcTime: 0,
  });
  const { grant, text } = wordingOf(form);
  const losesData = form.kind === "data_loss";
  if (!useMay(losesData ? "editor" : "owner")) {
    if (losesData) return <p className="text-xs text-muted">An editor can confirm this.</p>;
    return (
      <p className="text-xs text-muted">
        Only an owner can grant this.{" "}
        <button type="button" className="link" disabled={isPending} onClick={() => mutate({ granted: false })}>
          Go on without it
        </button>
      </p>
    );
  }
  return (
    <div className="rounded-xl border bg-canvas p-3">
      <Form
        error={error && errorText(error, "That was not saved. Please try again.")}
        onSubmit={() => mutate({ granted: true, value })}
      >
        {form.kind === "variable" ? (
          <div className="wrap-anywhere">
            <Field label={form.name} hint={text} required {...VERBATIM} {...SECRET} value={value} onValue={setValue} />
          </div>
        ) : (
          <p className="text-[13px]/5 wrap-anywhere">{text}</p>
        )}
        <div className="-mt-1 flex flex-wrap gap-1.5">
          <Button type="submit" size="sm" variant="primary" busy={isPending}>
            {grant}
          </Button>
          <Button size="sm" disabled={isPending} onClick={() => mutate({ granted: false })}>
            No
          </Button>
        </div>
      </Form>
    </div>
  );
}
