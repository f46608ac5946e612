import { connect } from "node:net";

/** The limit is long, because a compiler may block a server's one thread for many seconds. */
const SILENCE_MS = 25_000;

/** Any HTTP server rejects this request by itself, so no slow page or busy bundler delays the answer. */
const MALFORMED_REQUEST = "?\r\n\r\n";

/** Returns an on-demand probe that tells a slow server from one that has stopped answering. */
export function livenessProbe(socketPath: string, silenceMs = SILENCE_MS) {
  const { promise: stopped, resolve } = Promise.withResolvers<void>();
  let checking: Promise<boolean> | undefined;

  async function answers() {
    const socket = connect(socketPath);
    socket.write(MALFORMED_REQUEST);
    const isAlive = await new Promise<boolean>((decide) => {
      socket.setTimeout(silenceMs, () => decide(false));
      for (const event of ["data", "close", "error"]) socket.on(event, () => decide(true));
    });
    socket.destroy();
    checking = undefined;
    if (!isAlive) resolve();
    return isAlive;
  }
  return { check: () => (checking ??= answers()), stopped };
}
