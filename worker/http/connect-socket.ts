import { ADMISSION_HEADER, type Admission } from "../sockets/admission.ts";
import { sessionObject } from "../storage/stubs.ts";

/** A socket cannot cross RPC, so this uses a fresh request that carries none of the client's headers. */
export function connectSocket(sessionId: string, admission: Admission): Promise<Response> {
  const headers = { upgrade: "websocket", [ADMISSION_HEADER]: JSON.stringify(admission) };
  return sessionObject(sessionId).fetch("https://session/", { headers });
}
