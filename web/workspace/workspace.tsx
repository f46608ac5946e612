import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { AppWindow, MessageSquare } from "lucide-react";
import { useState } from "react";
import { useSnapshot } from "valtio";
import type { Session } from "../../worker/protocol/api/sessions.ts";
import { ChatPanel } from "../chat/chat-panel.tsx";
import { SummaryStrip } from "../chat/summary-strip.tsx";
import { lastPictured, latestChange } from "../chat/timeline.ts";
import { connectCodex } from "../codex/codex-store.ts";
import { versionsApi } from "../lib/api/versions.ts";
import { identity } from "../lib/identity.ts";
import { appQuery, codexStatusQuery, messageLimitQuery } from "../lib/queries.ts";
import { PickerButton } from "../picker/picker-button.tsx";
import { PickerDock } from "../picker/picker-dock.tsx";
import { TextEditor } from "../picker/text-editor.tsx";
import type { PreviewActions } from "../preview/preview-actions.ts";
import { PreviewPanel } from "../preview/preview-panel.tsx";
import { showsApp } from "../preview/preview-rules.ts";
import { RecordingNotice } from "../preview/recording-notice.tsx";
import { SetUpButton } from "../preview/set-up-button.tsx";
import { ChosenComment, ReplayMiss } from "../review/chosen-comment.tsx";
import { CommentBox } from "../review/comment-box.tsx";
import { MemberDecision } from "../review/decisions.tsx";
import { ShareButtons } from "../review/share-buttons.tsx";
import { PublishButton } from "../sites/publish-button.tsx";
import { NoAccountNotice } from "../team/no-account-notice.tsx";
import { TeamBar } from "../team/team-bar.tsx";
import { TestUserNotice, ViewAs } from "../team/view-as.tsx";
import { For } from "../ui/role.tsx";
import { Tab, TabList, TabPanel, Tabs } from "../ui/tabs.tsx";
import { AccountBar } from "./account-bar.tsx";
import { AppNotices } from "./app-notices.tsx";
import { ComposerNote } from "./composer-note.tsx";
import { ExportButton } from "./export-button.tsx";
import { type DialogName, WorkspaceDialogs } from "./workspace-dialogs.tsx";
import { WorkspaceNotices } from "./workspace-notices.tsx";
import type { WorkspaceStores } from "./workspace-stores.ts";

// Both panels stay mounted on a phone, so that switching tabs does not reload the preview. They also keep their size,
// because a page in a zero-sized frame would report itself as blank.
const PANEL =
  "flex min-h-0 min-w-0 flex-col gap-2 max-md:col-start-1 max-md:row-start-1 max-md:data-[state=inactive]:invisible";

export function Workspace({ session, ...stores }: WorkspaceStores & { session: Session }) {
  const { chat, preview, dismissals, layout, link, screen, picker, editor, pins } = stores;
  const { user } = useSnapshot(identity);
  const { phase, others, stored } = useSnapshot(chat.state);
  const versionId = latestChange(stored)?.result?.version_id;
  const [pictured] = useState(() => lastPictured(stored));
  const { server } = useSnapshot(preview.state);
  const isPageUp = useSnapshot(preview.frame.state).page !== "loading";
  const { data: codex } = useQuery(codexStatusQuery);
  const { data: quota } = useQuery(messageLimitQuery);
  const { tab, expanded } = useSnapshot(layout.state);
  const [dialog, setDialog] = useState<DialogName | null>(null);
  const keepWork = user?.user_type === "connected" ? null : () => setDialog("keep-work");
  const appId = session.app_id;
  const appKey = useQuery({ ...appQuery(appId ?? ""), enabled: appId !== null }).data?.api_key;
  const commentBox = appId && <CommentBox sessionId={session.id} pagePath={() => preview.frame.pagePath()} />;
  const showChat = () => layout.showChat();

  function leadToPicker() {
    layout.setTab("preview");
    picker.start({ guided: true });
  }

  function leadToPage(path: string) {
    layout.setTab("preview");
    preview.frame.goTo(path);
  }

  function setUp() {
    chat.send("Set it up for me", { intent: { type: "set_up" } });
    showChat();
  }

  const previewActions: PreviewActions = {
    turnIsRunning: phase === "working",
    sendFix(request) {
      chat.sendFix(request);
      showChat();
    },
    setUp: server?.is_imported && session.role === "owner" ? setUp : undefined,
    openTests: () => setDialog("tests"),
    openSettings: () => setDialog("settings"),
  };

  return (
    <Tabs
      data-fills-screen
      value={tab}
      onValueChange={(next) => layout.setTab(next)}
      className="flex min-h-112 flex-1 flex-col gap-2 p-2 md:p-3"
    >
      <WorkspaceNotices preview={preview} dismissals={dismissals} onImport={() => setDialog("import")} />
      {appId && <AppNotices sessionId={session.id} appId={appId} chat={chat} />}
      <TabList aria-label="Workspace" className="md:hidden">
        <Tab value="chat">
          <MessageSquare />
          Chat
        </Tab>
        <Tab value="preview">
          <AppWindow />
          Preview
          {server?.status === "error" && (
            <span role="img" aria-label="needs your attention" className="size-2 rounded-full bg-warn" />
          )}
        </Tab>
      </TabList>

      <div
        className={clsx("grid min-h-0 flex-1 grid-rows-1 gap-3", !expanded && "md:grid-cols-[9fr_minmax(20rem,3fr)]")}
      >
        <TabPanel value="preview" forceMount className={PANEL}>
          <PreviewPanel
            sessionId={session.id}
            preview={preview}
            link={link}
            screen={screen}
            pointing={{
              button: <PickerButton picker={picker} disabled={!showsApp(server)} />,
              overlay: <TextEditor editor={editor} screen={screen} />,
              dock: <PickerDock picker={picker} editor={editor} screen={screen} />,
            }}
            testUsers={
              session.app_id
                ? {
                    control: <ViewAs appId={session.app_id} store={stores.testUsers} disabled={!showsApp(server)} />,
                    notice: <TestUserNotice sessionId={session.id} appId={session.app_id} store={stores.testUsers} />,
                  }
                : undefined
            }
            recordingNotice={
              <RecordingNotice
                sessionId={session.id}
                recording={stores.recording}
                userName={() => stores.testUsers.state.name ?? undefined}
                onKept={() => setDialog("tests")}
              />
            }
            dismissals={dismissals}
            actions={previewActions}
            lastPicture={pictured && versionsApi.pictureUrl(session.id, pictured.versionId, pictured.pictureId)}
            expanded={expanded}
            onToggleExpanded={() => layout.toggleExpanded()}
          />
          <ReplayMiss showing={stores.showing} />
          <ChosenComment pins={pins} />
          <SummaryStrip chat={chat} onHistory={() => setDialog("history")}>
            <ShareButtons
              sessionId={session.id}
              versionId={versionId}
              pins={pins}
              commentBox={commentBox}
              onShare={() => setDialog("share")}
              onSent={showChat}
            />
            <For least="editor">
              <ExportButton sessionId={session.id} chat={chat} onAsked={showChat} />
            </For>
            <PublishButton
              sessionId={session.id}
              isPageUp={isPageUp}
              onClick={() => setDialog("publish")}
              onShare={() => setDialog("share")}
            />
          </SummaryStrip>
        </TabPanel>
        <TabPanel value="chat" forceMount className={clsx(PANEL, expanded && "md:hidden")}>
          {appId && previewActions.setUp && (
            <NoAccountNotice
              appId={appId}
              store={stores.testUsers}
              setUpButton={<SetUpButton size="sm" actions={previewActions} />}
            />
          )}
          <ChatPanel
            chat={chat}
            account={{
              codexConnected: Boolean(codex?.connected || appKey),
              hasNoMessagesLeft: quota?.remaining === 0,
              connectCodex,
              keepWork,
            }}
            composerNote={codex && <ComposerNote codex={codex} appKey={appKey} />}
            teamBar={appId && <TeamBar appId={appId} others={others} />}
            forViewers={
              <div className="space-y-3">
                {commentBox}
                <MemberDecision sessionId={session.id} versionId={versionId} />
              </div>
            }
            onPick={leadToPicker}
            onTry={leadToPage}
            onRename={() => setDialog("rename")}
            onHistory={() => setDialog("history")}
          />
          <For least="editor">
            <AccountBar sessionId={session.id} codex={codex} onKeepWork={keepWork} />
          </For>
        </TabPanel>
      </div>

      <WorkspaceDialogs
        session={session}
        {...stores}
        actions={previewActions}
        dialog={dialog}
        onDialog={setDialog}
        onShowChat={showChat}
      />
    </Tabs>
  );
}
