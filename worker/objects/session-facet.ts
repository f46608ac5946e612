import { RpcTarget } from "cloudflare:workers";
import type { SessionParts } from "./session-parts.ts";

/** A facet is a group of calls that a session's object answers. Callers reach it through `facetOf`. */
export class SessionFacet extends RpcTarget {
  constructor(protected readonly parts: SessionParts) {
    super();
  }
}
