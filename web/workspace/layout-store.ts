import { proxy } from "valtio/vanilla";

/** Decides which of the two panels the user sees: `tab` applies on a phone, and `expanded` on anything wider. */
export class LayoutStore {
  readonly state = proxy({ tab: "chat", expanded: false });

  setTab(tab: string) {
    this.state.tab = tab;
  }

  toggleExpanded() {
    this.state.expanded = !this.state.expanded;
  }

  showChat() {
    Object.assign(this.state, { tab: "chat", expanded: false });
  }
}
