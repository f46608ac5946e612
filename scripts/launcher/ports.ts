import { once } from "node:events";
import { createServer } from "node:net";
import * as z from "zod";
import { refuse } from "./refusal.ts";

async function tryListening(port: number, address: string): Promise<number> {
  const server = createServer().listen(port, address);
  await once(server, "listening");
  const bound = z.object({ port: z.number() }).parse(server.address()).port;
  await once(server.close(), "close");
  return bound;
}

export const freePort = () => tryListening(0, "127.0.0.1");

export async function requireFreePort(port: number) {
  // A browser tries both for "localhost", so another program on either would get our visitors.
  for (const address of ["127.0.0.1", "::1"]) {
    await tryListening(port, address).catch(({ code }) => {
      const other = port === 8001 ? 8002 : 8001;
      if (code === "EADDRINUSE")
        refuse(`Port ${port} is in use: stop what is using it, or run "PORT=${other} npm start".`);
      if (code === "EACCES") refuse(`You may not listen on port ${port}: run "PORT=${other} npm start".`);
    });
  }
}
