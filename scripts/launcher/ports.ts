import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { IS_CHECKOUT } from "../boot/installation.mjs";
import { refuse } from "../boot/refusal.mjs";

const START = IS_CHECKOUT ? "npm start --" : "reshape";

async function tryListening(port: number, address: string) {
  const server = createServer().listen(port, address);
  await once(server, "listening");
  await once(server.close(), "close");
}

/** From below the range that the system hands out, so that no outgoing connection takes it before it is used. */
export function freePort(): Promise<number> {
  const port = randomInt(20_000, 32_000);
  return tryListening(port, "127.0.0.1").then(
    () => port,
    (error) => (error.code === "EADDRINUSE" ? freePort() : Promise.reject(error)),
  );
}

export async function requireFreePort(port: number) {
  // A browser tries both for "localhost", so another program on either would get our visitors.
  for (const address of ["127.0.0.1", "::1"]) {
    await tryListening(port, address).catch(({ code }) => {
      const other = port === 8001 ? 8002 : 8001;
      if (code === "EADDRINUSE")
        refuse(`Port ${port} is in use: stop what is using it, or run "${START} --port ${other}".`);
      if (code === "EACCES") refuse(`You may not listen on port ${port}: run "${START} --port ${other}".`);
    });
  }
}
