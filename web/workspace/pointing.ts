import { subscribe } from "valtio/vanilla";
import type { InPlaceEdit } from "../../worker/protocol/api/elements.ts";
import type { ChatStore } from "../chat/chat-store.ts";
import { editWording } from "../picker/edit-wording.ts";
import { EditorStore } from "../picker/editor-store.ts";
import { PickerStore } from "../picker/picker-store.ts";
import type { FrameLink } from "../preview/frame-link.ts";

type Link = Pick<FrameLink, "send" | "listen" | "isInUse">;

/** Connects the picker to the chat: the composer owns the selection, and each edit in place is a message. */
export function connectPointing(chat: ChatStore, link: Link, showChat: () => void) {
  /** These are the request ids of edits that have no outcome yet. */
  const awaited = new Set<string>();

  function submit(intent: InPlaceEdit) {
    const isTaken = chat.send(editWording(intent), { intent });
    const sent = chat.state.pending.at(-1);
    if (isTaken && sent && chat.state.mode !== "ask") awaited.add(sent.requestId);
    // The chat shows why the edit did not run: Ask is on, or the last message is still being sent.
    else showChat();
    return isTaken;
  }

  /** A change shows in the preview. A question, a refusal or a failure shows only in the chat, so that is opened. */
  function showOutcomes() {
    const { stored, pending } = chat.state;
    for (const requestId of awaited) {
      const request = stored.find(({ request_id }) => request_id === requestId);
      const result = request && stored.find(({ result }) => result?.message_id === request.id)?.result;
      const isOnItsWay = request ? !result : pending.some((unsent) => unsent.requestId === requestId && !unsent.failed);
      if (isOnItsWay) continue;
      awaited.delete(requestId);
      if (result?.kind !== "changed") showChat();
    }
  }

  const isInUse = () => link.isInUse();
  const picker = new PickerStore({
    isInUse,
    send: (command) => link.send(command),
    selection: () => chat.state.draftElements,
    select: (elements) => chat.selectElements(elements),
  });
  const editor = new EditorStore(picker, { isInUse, submit });

  link.listen((message) => {
    picker.onBridgeMessage(message);
    editor.onBridgeMessage(message);
  });
  subscribe(chat.state, () => {
    showOutcomes();
    const { draftElements, pending } = chat.state;
    const selectors = (list: { selector: string }[]) => list.map(({ selector }) => selector).join("\n");
    if (selectors(draftElements) === selectors(picker.state.selected)) return;
    picker.sync();
    // The selection was sent with a message, so the picker stops to let the user try the result.
    if (draftElements.length === 0 && pending.some(({ elements }) => elements)) picker.stop();
  });

  return { picker, editor };
}
