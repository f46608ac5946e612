import { ChatStore } from "../../../web/chat/chat-store.ts";
import { ApiError } from "../../../web/lib/api-error.ts";
import { assembleSession } from "../../../worker/objects/session-parts.ts";
import { TeamFacet } from "../../../worker/objects/team-facet.ts";
import { PING_TEXT, PONG_TEXT } from "../../../worker/protocol/api/frames.ts";
import { changed } from "./scripted-host.ts";

const INFO = { id: crypto.randomUUID(), template: "react-starter" };
export const AUTHORS = ["ana", "bo", "cy"];

/** Lets promise chains in the stores run, with no real time passing. */
export async function settlePromises() {
  for (let turn = 0; turn < 12; turn++) await undefined;
}

/**
 * The real session, on real Durable Object storage, with real client stores. Only the wires between them and the
 * host are simulated, so that a schedule decides what arrives, when, and how often.
 */
export class Simulation {
  /** Each is an ordered stream of deliveries. A broken one delivers nothing more. */
  wires = [];
  /** HTTP requests and answers, which keep no order. */
  parcels = [];
  sent = [];
  tabs = [];
  roles = Object.fromEntries(AUTHORS.map((id) => [id, "editor"]));
  /** Those who have been viewers at some time. */
  lowered = new Set();
  /** The turns that a host was given, with their authors' roles at that moment. */
  given = [];
  private sockets = [];
  private timers = new Set();
  private now = 0;
  private host = { lease: 0, runId: "", seq: 0, outbox: [], taken: new Set(), link: undefined };

  constructor(storage) {
    this.ctx = {
      storage: {
        sql: storage.sql,
        kv: storage.kv,
        transactionSync: (work) => storage.transactionSync(work),
        setAlarm() {},
        async sync() {},
      },
      getWebSockets: (tag) => this.sockets.filter((socket) => socket.admission.channel === tag),
      getWebSocketAutoResponseTimestamp: () => new Date(),
    };
    this.evict();
  }

  evict() {
    this.session = assembleSession(this.ctx, INFO);
    // Here the schedule decides when a host dials.
    this.session.link.attach = async () => {};
    const send = this.session.link.send.bind(this.session.link);
    this.session.link.send = (command) => {
      const isToStop = this.session.queue.running()?.stopRequested;
      if (command.type === "run_turn" && !isToStop)
        this.given.push({ ...command.turn, role: this.roles[command.turn.visitor] });
      send(command);
    };
  }

  /** A connection, as two wires. `atServer` and `atPeer` take what arrives. */
  private connect(admission, { atServer, atPeer, peerClosed, serverClosed = () => {} }) {
    const up = [];
    const down = [];
    const link = { wires: [up, down], isBroken: false };
    const socket = {
      admission,
      readyState: WebSocket.OPEN,
      deserializeAttachment: () => admission,
      send: (text) => link.isBroken || down.push(() => atPeer(text)),
      close: () => link.drop(true),
    };
    link.send = (text) => link.isBroken || up.push(() => atServer(socket, text));
    link.drop = (isNoticed) => {
      if (link.isBroken) return;
      link.isBroken = true;
      up.length = down.length = 0;
      if (!isNoticed) return;
      socket.readyState = WebSocket.CLOSED;
      up.push(serverClosed);
      down.push(peerClosed);
    };
    link.open = (greet) =>
      up.push(() => {
        up.hasOpened = true;
        greet(socket, () => this.sockets.push(socket));
      });
    for (const wire of link.wires) this.wires.push(Object.assign(wire, { link }));
    return link;
  }

  private http(handle) {
    return new Promise((resolve, reject) => {
      const lose = () => reject(new TypeError("Failed to fetch"));
      const deliver = () => {
        try {
          const answer = structuredClone(handle());
          this.parcels.push({ deliver: () => resolve(answer), lose });
        } catch (error) {
          if (error.code !== "forbidden") throw error;
          this.parcels.push({ deliver: () => reject(new ApiError(403, error.code, error.message)), lose });
        }
      };
      this.parcels.push({ deliver, lose });
    });
  }

  openTab(id = AUTHORS[0]) {
    const actor = () => ({ id, name: id, role: this.roles[id] });
    const clock = {
      now: () => this.now,
      after: (delay, run) => {
        const timer = { at: this.now + delay, run };
        this.timers.add(timer);
        return () => this.timers.delete(timer);
      },
    };
    const connect = (after, events) => {
      const client = { channel: "chat", actor: actor(), previewUrl: "", signInId: id, expiresAt: 2 ** 50 };
      const link = this.connect(client, {
        atServer: (socket, text) =>
          text === PING_TEXT ? socket.send(PONG_TEXT) : this.session.clientSocket.receive(socket, client, text),
        atPeer: events.message,
        peerClosed: () => events.close(1006),
        serverClosed: () => this.session.clients.announcePresence(id),
      });
      link.open((socket, accept) => {
        client.actor = actor();
        accept();
        this.session.clientSocket.greet(socket, { ...client, after });
      });
      return { send: link.send, close: () => link.drop(true) };
    };
    const http = {
      session: (range) =>
        this.http(() => ({ id: INFO.id, app_id: "app", your_id: id, messages: this.session.log.range(range) })),
      messages: (range) => this.http(() => this.session.log.range(range)),
      send: ({ requestId, ...message }) =>
        this.http(() => this.session.inbox.send(actor(), message, requestId).message),
      stopTurn: () =>
        this.http(() => {
          this.session.turns.stop();
          return this.session.turns.state();
        }),
    };
    const nothing = () => undefined;
    const tab = new ChatStore({
      clock,
      connect,
      http,
      random: () => 0,
      newId: () => crypto.randomUUID(),
      shareLocation: () => ({}),
      onCheckRevised() {},
      onTurnSettled: nothing,
      onProjectSwitched: nothing,
    });
    this.tabs.push(Object.assign(tab, { author: id }));
    void tab.start();
  }

  type(tab) {
    const text = `Request ${this.sent.length} of ${tab.author}`;
    if (tab.send(text)) this.sent.push(text);
  }

  setRole(id, role) {
    this.roles[id] = role;
    if (role === "viewer") this.lowered.add(id);
    new TeamFacet(this.session).enforceRole(id, role);
  }

  /** A host that starts afresh loses the turn that it held, and its unsent events. */
  dialHost(isFresh) {
    const { host } = this;
    host.link?.drop(true);
    if (isFresh || !host.runId)
      Object.assign(host, { runId: crypto.randomUUID(), seq: 0, outbox: [], taken: new Set() });
    const admission = { channel: "host", lease: ++host.lease, runId: host.runId };
    const link = this.connect(admission, {
      atServer: (_socket, text) => this.session.hostSocket.receive(admission, text),
      atPeer: (text) => this.obey(JSON.parse(text)),
      peerClosed() {},
      serverClosed: () => this.session.hostSocket.closed(admission),
    });
    link.open((_socket, accept) => {
      const isNewRun = this.session.link.admit(admission);
      accept();
      // A real host that is told of a new run has started one.
      if (isNewRun && host.seq > 0) this.dialHost(true);
      else this.session.hostSocket.greet(isNewRun);
    });
    host.link = link;
    for (const text of host.outbox) link.send(text);
  }

  private obey(command) {
    const { host } = this;
    if (command.type === "ack") host.outbox = host.outbox.filter((text) => JSON.parse(text).seq > command.seq);
    if (command.type !== "run_turn" || host.taken.has(command.turn.id)) return;
    host.taken.add(command.turn.id);
    const event = { type: "turn_ended", turnId: command.turn.id, outcome: changed("Done."), modelAnswered: true };
    const text = JSON.stringify({ seq: ++host.seq, event });
    host.outbox.push(text);
    host.link.send(text);
  }

  advance(ms) {
    const until = this.now + ms;
    for (;;) {
      const [next] = [...this.timers].filter(({ at }) => at <= until).sort((a, b) => a.at - b.at);
      if (!next) break;
      this.timers.delete(next);
      this.now = next.at;
      next.run();
    }
    this.now = until;
  }

  busyWires = () => this.wires.filter((wire) => wire.length > 0);

  async deliverEverything() {
    while (this.busyWires().length + this.parcels.length > 0) {
      for (const wire of this.busyWires()) wire.shift()?.();
      this.parcels.shift()?.deliver();
      await settlePromises();
    }
  }

  /** The network mends, and each user comes back to their tab. */
  async heal() {
    for (const id of AUTHORS) this.setRole(id, "editor");
    await this.deliverEverything();
    this.dialHost(false);
    for (const tab of this.tabs) {
      if (tab.state.load !== "ready") void tab.start();
      else tab.wake();
    }
    for (const wait of [11_000, 17_000]) {
      await this.deliverEverything();
      this.advance(wait);
    }
    await this.deliverEverything();
    for (const tab of this.tabs) void tab.reconnect();
    await this.deliverEverything();
  }
}
