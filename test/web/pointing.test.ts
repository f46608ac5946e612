import { describe, expect, it, vi } from "vitest";
import { editWording } from "../../web/picker/edit-wording.ts";
import { connectPointing } from "../../web/workspace/pointing.ts";
import { MAX_ELEMENTS } from "../../worker/protocol/api/elements.ts";
import { BridgeMessage } from "../../worker/protocol/api/preview.ts";
import type { TextRun } from "../../worker/protocol/page/picker.ts";
import { liveChat, message } from "./chat-fixture.ts";
import { freezeTime, pass } from "./fake-network.ts";

freezeTime();

const element = (selector = "h1") => ({ selector, tag: "h1", text: "Old", source: "index.html:3:1" });
const box = { left: 0, top: 0, width: 90, height: 20 };
const font = { family: "serif", size: 16, weight: 400, italic: false, lineHeight: 20 };
const text: TextRun = {
  element: element(),
  index: 0,
  value: "Old",
  box,
  font: { ...font, color: "#000000", backdrop: "#ffffff" },
};
const look = { color: "#000000", background: null, font_size: 16, padding: [4, 8, 4, 8], margin: [0, 0, 0, 0] };

async function pointing() {
  const fixture = await liveChat();
  const link = { send: vi.fn(), listen: vi.fn(), isInUse: vi.fn(() => true) };
  const showChat = vi.fn();
  const { picker, editor } = connectPointing(fixture.chat, link, showChat);
  const report = (posted: BridgeMessage) => link.listen.mock.calls[0]?.[0](BridgeMessage.parse(posted));
  const click = (selector?: string, page = "/") => report({ type: "reshape:picked", element: element(selector), page });
  const inspected = (changes = {}) =>
    report({
      type: "reshape:inspected",
      inspection: { element: element(), parent: element("main"), box, computed: { ...look, ...changes }, text },
    });
  picker.start();
  return {
    ...fixture,
    link,
    showChat,
    picker,
    editor,
    report,
    click,
    inspected,
    told: () => link.send.mock.lastCall?.[0],
  };
}

describe("the picker", () => {
  it("selects and unselects, up to the limit", async () => {
    const { state, picker, click } = await pointing();
    for (let count = 0; count <= MAX_ELEMENTS; count++) click(`#e${count}`);
    expect([state.draftElements.length, picker.state.isFull]).toEqual([MAX_ELEMENTS, true]);
    click("#e0");
    expect([state.draftElements[0]?.selector, picker.state.isFull]).toEqual(["#e1", false]);
  });

  it("takes the same selector on another page for another element", async () => {
    const { click, told } = await pointing();
    click("h1", "/");
    click("h1", "/trips");
    expect(told().marks).toEqual([{ selector: "h1", page: "/trips" }]);
  });

  it("repeats itself to a new page, and follows the composer's chips", async () => {
    const { chat, link, click, report, told } = await pointing();
    click("h1");
    click("p");
    link.send.mockClear();
    report({ type: "reshape:hello" });
    expect(told()).toMatchObject({ picking: true, marks: [{ label: "1" }, { label: "2" }] });
    chat.selectElements([]);
    await pass(0);
    expect(told()).toMatchObject({ picking: true, marks: [] });
  });

  it("ends when its selection is sent", async () => {
    const { chat, click, told } = await pointing();
    click();
    chat.setDraft("Make it pop");
    chat.sendDraft();
    await pass(0);
    expect(told()).toMatchObject({ picking: false, marks: [] });
  });

  it("believes no page that the user is not using, and no click while it is off", async () => {
    const { state, link, picker, editor, click, report } = await pointing();
    link.isInUse.mockReturnValue(false);
    click();
    report({ type: "reshape:double_clicked", text });
    link.isInUse.mockReturnValue(true);
    picker.stop();
    click();
    expect([state.draftElements, editor.state.typing, state.pending]).toEqual([[], null, []]);
  });
});

describe("an edit in place", () => {
  async function typed(draft: string) {
    const fixture = await pointing();
    fixture.report({ type: "reshape:double_clicked", text });
    fixture.editor.setDraft(draft);
    return fixture;
  }

  it("replaces the text that the user saw, whatever the page says later", async () => {
    const { state, editor, report } = await typed(" New\n words ");
    const forged = { ...text, value: "Other" };
    report({ type: "reshape:double_clicked", text: forged });
    report({
      type: "reshape:inspected",
      inspection: { element: element(), parent: null, box, computed: look, text: forged },
    });
    editor.saveText();
    const intent = { type: "edit_text", element: element(), from: "Old", to: "New words" };
    expect(state.pending).toMatchObject([{ content: "Change “Old” to “New words”", intent }]);
  });

  it("waits while Ask is on, and is made once that is turned off for it", async () => {
    const { chat, state, editor, showChat } = await typed("New");
    chat.setMode("ask");
    editor.saveText();
    expect([state.pending, state.notice?.text]).toEqual([[], expect.stringMatching(/Ask is on.*“New”/)]);
    expect(showChat).toHaveBeenCalled();
    chat.runHeld();
    expect(state).toMatchObject({ mode: "change", notice: null, pending: [{ intent: { to: "New" } }] });
  });

  it("leaves another element selected", async () => {
    const { state, editor, click } = await typed("New");
    click("footer");
    editor.saveText();
    expect([state.pending.length, state.draftElements.length]).toEqual([1, 1]);
  });

  it("sends nothing for an unchanged text", async () => {
    const { state, editor } = await typed("Old ");
    editor.saveText();
    expect([state.pending, editor.state.typing]).toEqual([[], null]);
  });

  it("keeps what was typed while the chat cannot take it", async () => {
    const { chat, editor } = await typed("New");
    chat.send("Still on its way");
    editor.saveText();
    expect(editor.state.typing?.draft).toBe("New");
  });

  it.each([
    ["changed", 0],
    ["question", 1],
    ["failed", 1],
  ] as const)("whose result is %s shows the chat %i times", async (kind, times) => {
    const { editor, entry, showChat, sentRequestIds } = await typed("New");
    editor.saveText();
    entry(message(1, "user", "Change", { request_id: sentRequestIds()[0] }));
    await pass(0);
    entry(message(2, "assistant", "Reply", { result: { kind, message_id: "m1" } }));
    await pass(0);
    expect(showChat).toHaveBeenCalledTimes(times);
  });

  it("tries styles out, sends only what differs, and takes the try-out away", async () => {
    const { state, editor, click, inspected, told } = await pointing();
    click();
    inspected();
    editor.setStyle("font_size", 20);
    editor.setStyle("color", "#2563eb");
    inspected({ font_size: 20 });
    editor.setStyle("font_size", 16);
    expect(told().watch.tryOut).toEqual({ color: "#2563eb" });
    editor.applyStyle();
    expect(state.pending.map(({ content }) => content)).toEqual(["Set the text colour of “Old” to #2563eb"]);
    expect(told()).toMatchObject({ picking: true, marks: [], watch: null });
  });

  it("moves to the area around an element, without its try-out", async () => {
    const { editor, click, inspected, told } = await pointing();
    click();
    inspected();
    editor.setStyle("hidden", true);
    editor.selectParent();
    expect(told().watch).toEqual({ selector: "main", page: "/" });
  });

  it.each([
    [{ hidden: true }, "Hide “Old”"],
    [{ background: "#ffffff", margin: 0 }, "Set the background of “Old” to #ffffff and its margin to 0 px"],
  ] as const)("is put in plain words: %o", (style, words) => {
    expect(editWording({ type: "edit_style", element: element(), style })).toBe(words);
  });
});
