import { afterEach, beforeEach, vi } from "vitest";
import type { Socket, SocketEvents } from "../../web/lib/channel.ts";
import { type ChatServerFrame, PONG_TEXT, type PreviewServerFrame } from "../../worker/protocol/api/frames.ts";

export function freezeTime() {
  beforeEach(() => void vi.useFakeTimers({ now: new Date("2026-01-01T12:00:00Z") }));
  afterEach(() => void vi.useRealTimers());
}

export const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);

/** Sockets whose every delivery is the test's decision. Like the server, it answers pings by itself. */
export class FakeNetwork {
  readonly sockets: { events: SocketEvents; sent: string[]; closed: boolean; openedAt: number }[] = [];
  answersPings = true;

  connect = (events: SocketEvents): Socket => {
    const socket = { events, sent: [] as string[], closed: false, openedAt: Date.now() };
    this.sockets.push(socket);
    return {
      send: (text) => {
        socket.sent.push(text);
        if (JSON.parse(text).type === "ping" && this.answersPings) events.message(PONG_TEXT);
      },
      close() {
        socket.closed = true;
      },
    };
  };

  get current() {
    const socket = this.sockets.at(-1);
    if (!socket) throw new Error("Nothing has connected yet");
    return socket;
  }

  deliver(frame: ChatServerFrame | PreviewServerFrame) {
    this.current.events.message(JSON.stringify(frame));
  }

  establish() {
    this.deliver({ type: "connection_established", data: { sessionId: "session" } });
  }

  drop(code = 1006) {
    this.current.events.close(code);
  }

  /** Fails every attempt until the client stops trying, and answers with the waits between them. */
  async failUntilGivenUp(): Promise<number[]> {
    const waits: number[] = [];
    for (;;) {
      const attempts = this.sockets.length;
      const droppedAt = Date.now();
      this.drop();
      while (this.sockets.length === attempts && Date.now() - droppedAt < 60_000) await pass(500);
      if (this.sockets.length === attempts) return waits;
      waits.push(this.current.openedAt - droppedAt);
    }
  }
}
