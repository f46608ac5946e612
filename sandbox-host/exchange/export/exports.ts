import type { DownloadOrder, NetChange, PushOrder } from "../../../worker/protocol/export.ts";
import type { History } from "../../source/history.ts";
import { commitsOf } from "../commits.ts";
import type { Incoming } from "../incoming.ts";
import { startDownload } from "./downloads.ts";
import { factsOf } from "./facts.ts";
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
    await history.provide([...commitsOf(order, order.merged), ...order.changes.map(({ commit }) => commit)]);
    return startDownload(incoming.git, order);
  }

  async facts(net: NetChange) {
    await this.needs.history.provide(commitsOf(net, net.merged));
    return factsOf(this.needs.incoming.git, net);
  }

  bundle(commit: string) {
    return this.needs.history.storeWhole(commit);
  }

  async push(order: PushOrder, closed: AbortSignal) {
    const { history, incoming } = this.needs;
    await history.provide(commitsOf(order, order.merged, ...order.earlier));
    return pushChange(incoming, order, closed);
  }
}
