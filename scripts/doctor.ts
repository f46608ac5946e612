import { SYSTEM_SERVICES } from "../sandbox-host/app/services/index.ts";
import { probeMachine } from "../sandbox-host/probe.ts";
import { followOperatorProxy } from "../sandbox-host/sandbox/egress/operator-proxy.ts";
import { HostSettings } from "../sandbox-host/settings.ts";
import { SERVICE_TITLES } from "../worker/protocol/api/recipe.ts";
import { checkChromium } from "./doctor/chromium.ts";
import { checkCodex } from "./doctor/codex.ts";
import { broken, type Finding, note, reasonOf } from "./doctor/finding.ts";
import { checkIsolation } from "./doctor/isolation.ts";
import { checkModel, ModelSettings } from "./doctor/model.ts";
import { checkMicromamba, checkService } from "./doctor/services.ts";
import { inScratchFolder } from "./launcher/scratch-folder.ts";
import { decodeSettings, loadSettings } from "./launcher/settings.ts";

const { env } = loadSettings();
const { SANDBOX } = decodeSettings(HostSettings.pick({ SANDBOX: true }), env);
const modelSettings = decodeSettings(ModelSettings, env);
if (env.CHROME_PATH) process.env.CHROME_PATH = env.CHROME_PATH;
followOperatorProxy(env);

function report(subject: string, { state, text }: Finding) {
  console.log(`${state.padEnd(7)}${subject.padEnd(11)}${text}`);
  if (state === "broken") process.exitCode = 1;
}

// A folder of its own and no port, so a running instance notices nothing.
await inScratchFolder(async (folder) => {
  // With "on" the probe would stop at missing isolation, and leave the rest unchecked.
  const machine = await probeMachine(SANDBOX === "off" ? "off" : "auto", folder).catch((error) => {
    for (const subject of ["Isolation", "Chromium"]) report(subject, note("Not checked, because Codex is needed."));
    report("Codex", broken(reasonOf(error)));
  });
  if (!machine) return;
  report("Isolation", checkIsolation(machine, SANDBOX));
  report("Chromium", await checkChromium(machine.isolation, folder));
  report("Codex", await checkCodex(machine, folder));
});
for (const service of SYSTEM_SERVICES) report(SERVICE_TITLES[service], checkService(service));
report("Runtimes", checkMicromamba());
report("Model", await checkModel(modelSettings));
process.exit();
