import { stringify } from "smol-toml";
import { MAX_TURN_MS } from "../../worker/protocol/common/limits.ts";
import { IDLE_TIMEOUT_MS, TOOLS_PATH } from "./relay.ts";
import { TOOL_SERVER } from "./tools.ts";

export const TICKET_VARIABLE = "RELAY_TICKET";
export const CONFINED_PROFILE = "reshape";
export const READ_ONLY_PROFILE = "reshape-ask";

type Options = { relayPort: number; workspace: string; home: string; confineCommands: boolean };

export function codexConfig({ relayPort, workspace, home, confineCommands }: Options): string {
  const relay = `http://127.0.0.1:${relayPort}`;
  return stringify({
    model_provider: "relay",
    // Whatever else Codex might call goes to the relay too, which refuses it.
    openai_base_url: `${relay}/v1`,
    chatgpt_base_url: `${relay}/backend-api`,
    check_for_update_on_startup: false,
    web_search: "disabled",
    approval_policy: "never",
    cli_auth_credentials_store: "ephemeral",
    ...(confineCommands
      ? {
          default_permissions: CONFINED_PROFILE,
          permissions: {
            [CONFINED_PROFILE]: { extends: ":workspace", filesystem: { [home]: "deny" } },
            [READ_ONLY_PROFILE]: { extends: ":read-only", filesystem: { [home]: "deny" } },
          },
        }
      : { sandbox_mode: "danger-full-access" }),
    analytics: { enabled: false },
    feedback: { enabled: false },
    otel: { metrics_exporter: "none" },
    features: {
      plugins: false,
      remote_plugin: false,
      apps: false,
      daemon_auto_start: false,
      daemon_updates: false,
      // A snapshot would write the ticket to disk.
      shell_snapshot: false,
      goals: false,
      unbounded_connection_retries: false,
      image_generation: false,
      // The tool that asks the user throws if a script calls it, as it would once it is listed as deferred.
      defer_async_user_messaging: false,
      deferred_tool_world_state: false,
    },
    // These skills lie in Codex's home, which its commands may not read.
    skills: { bundled: { enabled: false } },
    model_providers: {
      relay: {
        name: "reshape relay",
        base_url: `${relay}/v1`,
        wire_api: "responses",
        env_key: TICKET_VARIABLE,
        // The two retry counts multiply. With pauses that double from 0.2 s, nine fill the meter's retry window.
        request_max_retries: 0,
        stream_max_retries: 9,
        // The relay must give up first, since it counts the tries and tells the user.
        stream_idle_timeout_ms: 2 * IDLE_TIMEOUT_MS,
      },
    },
    mcp_servers: {
      [TOOL_SERVER]: {
        url: relay + TOOLS_PATH,
        bearer_token_env_var: TICKET_VARIABLE,
        required: true,
        default_tools_approval_mode: "approve",
        tool_timeout_sec: MAX_TURN_MS / 1_000,
      },
    },
    // This policy keeps the ticket from Codex's commands.
    shell_environment_policy: { inherit: "core" },
    agents: { enabled: false },
    // A trusted project's own .codex/config.toml could switch the sandbox off.
    projects: { [workspace]: { trust_level: "untrusted" } },
  });
}
