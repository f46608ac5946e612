import { HostSettings } from "../sandbox-host/settings.ts";
import { hostEnvironment } from "./launcher/host-environment.ts";
import { claimDataDir, decodeSettings, loadSettings } from "./launcher/settings.ts";

const { dataDir, env } = loadSettings();
decodeSettings(HostSettings, env);
claimDataDir(dataDir, "host");

// The host's modules read the environment as they load.
Object.assign(process.env, hostEnvironment(env));
await import("../sandbox-host/main.ts");
