import { vi } from "vitest";
import { systemClock } from "../../web/lib/clock.ts";
import { FrameStore } from "../../web/preview/frame-store.ts";
import { type PreviewDeps, PreviewStore } from "../../web/preview/preview-store.ts";
import { PreviewClientFrame } from "../../worker/protocol/api/frames.ts";
import type { ServerStatus } from "../../worker/protocol/api/preview.ts";
import { FakeNetwork, pass } from "./fake-network.ts";

export function server(status: ServerStatus["status"], extra: Partial<ServerStatus> = {}): ServerStatus {
  const rest = { session_id: "session", port: null, error: null, server_info: null, preview_url: "http://p.localhost" };
  return { status, running: status === "running", ...rest, ...extra };
}

export async function openPreview(initial: ServerStatus["status"] = "running") {
  const network = new FakeNetwork();
  const http = {
    status: vi.fn<PreviewDeps["http"]["status"]>(async () => server(initial)),
    act: vi.fn<PreviewDeps["http"]["act"]>(async () => ({ ...server("starting"), success: true })),
  };
  const remember = vi.fn();
  const command = vi.fn();
  const isVisible = vi.fn(() => true);
  const frame = new FrameStore(systemClock, { route: "/trips", allowForms: false }, remember, command);
  const onCommentsChanged = vi.fn();
  const deps = { clock: systemClock, isVisible, connect: network.connect, http, onCommentsChanged };
  const preview = new PreviewStore(deps, frame);
  preview.start();
  network.establish();
  await pass(1_000);

  const firstLoad = frame.state.load;
  return {
    preview,
    frame,
    network,
    http,
    remember,
    command,
    isVisible,
    onCommentsChanged,
    sent: () => network.current.sent.map((text) => PreviewClientFrame.parse(JSON.parse(text))),
    hasReloaded: () => frame.state.load !== firstLoad,
    report: (status: ServerStatus["status"], extra?: Partial<ServerStatus>) =>
      network.deliver({ type: "server_status", data: server(status, extra) }),
    change: (file_path: string, should_reload: boolean) =>
      network.deliver({ type: "file_change", data: { event_type: "modified", file_path, should_reload } }),
  };
}
