// Opens the relay's port within the sandbox's network, hands it to the host, and then becomes Codex.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";

const [program = ""] = process.argv.slice(2);

const listener = createServer().listen(0, "127.0.0.1");
await once(listener, "listening");
process.send?.("listener", listener);

const [config] = await once(process, "message");
writeFileSync(`${process.env.CODEX_HOME}/config.toml`, config);

// Nothing that runs from here on may hold a channel into the host's process.
process.disconnect?.();
await once(process, "disconnect");
process.execve?.(program, [program, "app-server"], process.env);
