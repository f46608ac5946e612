import { subscribeKey } from "valtio/vanilla/utils";
import type { PreviewLocation } from "../../worker/protocol/api/messages.ts";
import { DEFAULT_SESSION_TITLE, NEW_CHANGE_TITLE } from "../../worker/protocol/api/sessions.ts";
import { ChatStore } from "../chat/chat-store.ts";
import { rememberUnsent } from "../chat/unsent-memory.ts";
import { pullQuery } from "../export/api.ts";
import { serversApi } from "../lib/api/servers.ts";
import { sessionsApi } from "../lib/api/sessions.ts";
import { versionsApi } from "../lib/api/versions.ts";
import { openSocket } from "../lib/browser-socket.ts";
import { systemClock } from "../lib/clock.ts";
import {
  codexStatusQuery,
  detectionQuery,
  messageLimitQuery,
  refetchApps,
  testsQuery,
  versionsQuery,
  workQuery,
} from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";
import { randomHex } from "../lib/random.ts";
import { ScreenStore } from "../lib/screen-store.ts";
import { Dismissals } from "../preview/dismissals.ts";
import { FrameLink } from "../preview/frame-link.ts";
import { recallFrame, rememberFrame } from "../preview/frame-memory.ts";
import { FrameStore } from "../preview/frame-store.ts";
import { PreviewStore } from "../preview/preview-store.ts";
import { RecordingStore } from "../preview/recording-store.ts";
import { PinStore } from "../review/pin-store.ts";
import { ReplayStore } from "../review/replay-store.ts";
import { changesToShareQuery, commentsQuery, refetchComments } from "../review/review-api.ts";
import { TestUserStore } from "../team/test-user-store.ts";
import { LayoutStore } from "./layout-store.ts";
import { connectPointing } from "./pointing.ts";

/** Wires one session's stores to the real network, the real clock and each other. */
export function createWorkspaceStores(sessionId: string) {
  const link = new FrameLink();
  const screen = new ScreenStore();
  const layout = new LayoutStore();
  const preview = new PreviewStore(
    {
      clock: systemClock,
      isVisible: () => document.visibilityState === "visible",
      connect: (events) => openSocket(`/api/preview/ws/${sessionId}`, {}, events),
      onCommentsChanged: () => void refetchComments(sessionId),
      http: { status: () => serversApi.status(sessionId), act: (action) => serversApi.act(action, sessionId) },
    },
    new FrameStore(
      systemClock,
      recallFrame(sessionId),
      (memory) => rememberFrame(sessionId, memory),
      (command) => link.send(command),
    ),
  );
  link.listen((message) => preview.onBridgeMessage(message));
  link.onScriptlessPage(() => preview.frame.onScriptlessPage());

  const testUsers = new TestUserStore({
    route: () => preview.frame.state.route,
    open: (path) => link.comeBackTo(path),
    shareView: () => preview.frame.shareView(),
  });
  link.listen((message) => testUsers.onBridgeMessage(message));

  const recording = new RecordingStore(preview.frame);
  link.listen((message) => recording.onBridgeMessage(message));
  subscribeKey(preview.frame.state, "load", (load) => load && recording.onLoad(load.route));

  const shareLocation = (): PreviewLocation => ({
    page_path: preview.frame.pagePath(),
    view_id: preview.frame.shareView(),
    viewport: screen.viewport(),
  });

  const chat: ChatStore = new ChatStore({
    clock: systemClock,
    random: Math.random,
    newId: () => randomHex(16),
    shareLocation,
    connect: (afterSeq, events) => openSocket("/api/chat/ws", { sessionId, after: String(afterSeq) }, events),
    http: {
      session: (range) => sessionsApi.get(sessionId, range),
      messages: (range) => sessionsApi.messages(sessionId, range),
      send: (message) => sessionsApi.send(sessionId, message),
      answerForm: (messageId, answer) => sessionsApi.answerForm(sessionId, messageId, answer),
      stopTurn: (turnId) => sessionsApi.stopTurn(sessionId, turnId),
      retryTurn: (turnId, place) => sessionsApi.retryTurn(sessionId, turnId, place),
      withdrawTurn: (turnId) => sessionsApi.withdrawTurn(sessionId, turnId),
      actOnVersion: (verb, versionId, place) => versionsApi.act(verb, sessionId, versionId, place),
    },
    onTurnSettled() {
      void preview.refreshAfterTurn();
      const stale = [
        detectionQuery(sessionId),
        versionsQuery(sessionId),
        testsQuery(sessionId),
        messageLimitQuery,
        codexStatusQuery,
        workQuery(),
        commentsQuery(sessionId),
        changesToShareQuery(sessionId),
        pullQuery(sessionId),
      ];
      if ([NEW_CHANGE_TITLE, DEFAULT_SESSION_TITLE].includes(chat.state.session?.title ?? ""))
        void chat.refreshSession();
      for (const { queryKey } of stale) void queryClient.invalidateQueries({ queryKey });
    },
    onCheckRevised: () => void queryClient.invalidateQueries({ queryKey: versionsQuery(sessionId).queryKey }),
    onAppChanged: () => void refetchApps(),
    onProjectSwitched() {
      preview.frame.goHome();
      void chat.refreshSession();
    },
  });
  rememberUnsent(chat.state, sessionStorage, sessionId);

  const pointing = connectPointing(chat, link, () => layout.showChat());
  const showing = new ReplayStore(preview.frame, (command) => link.send(command));
  link.listen((message) => showing.onBridgeMessage(message));
  const pins = new PinStore(pointing.picker, preview.frame, showing);
  return {
    chat,
    preview,
    link,
    screen,
    layout,
    pins,
    showing,
    testUsers,
    recording,
    shareLocation,
    ...pointing,
    dismissals: new Dismissals(sessionId),
  };
}

export type WorkspaceStores = ReturnType<typeof createWorkspaceStores>;
