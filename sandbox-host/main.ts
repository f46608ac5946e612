import { describeBadSetting } from "../worker/protocol/common/settings.ts";
import { startHost } from "./host.ts";
import { followOperatorProxy } from "./sandbox/egress/operator-proxy.ts";
import { HostSettings, StartupError } from "./settings.ts";

function refuse(sentence: string): never {
  console.error(sentence);
  process.exit(1);
}

const settings = HostSettings.safeParse(process.env);
if (!settings.success) refuse(describeBadSetting(settings.error));

followOperatorProxy();

const starting = startHost(settings.data).catch((error) => {
  if (error instanceof StartupError) refuse(error.message);
  if (error.code === "ENOSPC") refuse(`The disk that holds ${settings.data.DATA_DIR} is full: free about 2 GB there.`);
  if (["listen", "getaddrinfo"].includes(error.syscall))
    refuse(`The host cannot listen (${error.message}): choose another HOST_PORT or HOST_ADDRESS.`);
  throw error;
});

// "disconnect" means that the launcher is gone, however it went.
const askedToStop = ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"].map(
  (event) => new Promise((resolve) => process.on(event, resolve)),
);

const host = await starting;
if (host.whyNotIsolated) {
  const advice = "project code runs with your own rights, so open only projects that you trust";
  console.error(`Isolation is off because ${host.whyNotIsolated}: ${advice}.`);
}
if (host.warning) console.error(host.warning);
if (process.connected) process.send?.("ready");
else console.log(`The sandbox host is listening on port ${host.port}.`);

const hasLostFolder = await Promise.race([
  Promise.race(askedToStop).then(() => false),
  host.folderLost.then(() => true),
]);
await host.close();
if (hasLostFolder) refuse("The sandbox host's folder was deleted. Its next start rebuilds it.");
process.exit();
