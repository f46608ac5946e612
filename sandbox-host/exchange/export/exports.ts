import type { DownloadOrder, PushOrder } from "../../../worker/protocol/export.ts";
import type { History } from "../../source/history.ts";
import type { Incoming } from "../incoming.ts";
import { startDownload } from "./downloads.ts";
import { pushChange } from "./push.ts";

type Needs = { history: History; incoming: Incoming };

/** The ways in which a session's versions leave. They read stored commits, and never the running copy. */
export class Exports {
  private readonly needs: Needs;

  constructor(needs: Needs) {
    this.needs = needs;
  }

  async download(order: DownloadOrder) {
    const { history, incoming } = this.needs;
    await history.provide([order.base, ...order.changes.map(({ commit }) => commit)]);
    return startDownload(incoming.git, order);
  }

  bundle(commit: string) {
    return this.needs.history.storeWhole(commit);
  }

  async push(order: PushOrder, closed: AbortSignal) {
    const { history, incoming } = this.needs;
    const attempts = [order, ...order.earlier, ...(order.merged ? [order.merged] : [])];
    await history.provide(attempts.flatMap(({ base, head }) => [base, head]));
    return pushChange(incoming, order, closed);
  }
}
