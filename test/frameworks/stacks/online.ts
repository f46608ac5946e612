import { readOperatorNpm } from "../../../sandbox-host/app/toolchains/node/registry-settings.ts";
import { findBrowser } from "../../../sandbox-host/check/browser/find-browser.ts";
import { HostSettings } from "../../../sandbox-host/settings.ts";

const indexes = HostSettings.pick({ PIP_INDEX_URL: true, GOPROXY: true, CONDA_CHANNEL: true }).parse(process.env);

/** A session with these options installs from this machine's own registries. */
export const ONLINE = { ...(await readOperatorNpm()), indexes, browserPath: await findBrowser() };
