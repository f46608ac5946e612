// Opens the gateway's port within the sandbox's network, hands it to the host, and then becomes the browser.
import { handOver } from "./handover.mjs";

const command = await handOver([0]);

// The browser is driven through descriptors 3 and 4, but only the standard three outlive execve.
const script = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null';
process.execve?.("/bin/sh", ["sh", "-c", script, "sh", ...command], process.env);
