import { randomUUID } from "node:crypto";
import { mkdtemp, readFile, realpath, rm } from "node:fs/promises";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { Capacity } from "../../sandbox-host/app/capacity.ts";
import { prepareIndexes } from "../../sandbox-host/app/indexes.ts";
import { PackageStore } from "../../sandbox-host/app/packages/store.ts";
import { provideTemplateModules } from "../../sandbox-host/demo/template-modules.ts";
import { log } from "../../sandbox-host/log.ts";
import { probeMachine } from "../../sandbox-host/probe.ts";
import { Disk } from "../../sandbox-host/sandbox/disk.ts";
import { freeFolders, sessionFolders, templateModules } from "../../sandbox-host/session/folders.ts";
import { Workspace } from "../../sandbox-host/session/workspace.ts";
import { BlobStore } from "../../sandbox-host/source/blob-store.ts";
import { NO_GUIDANCE } from "../../worker/protocol/api/guidance.ts";
import { DEFAULT_PROJECT_SETTINGS } from "../../worker/protocol/host/launch.ts";
import { zipOf } from "../support/archives.ts";
import { addFiles, DEMO_KEY, startModelService } from "../support/model-service.ts";
import { NO_INDEXES } from "../support/product.ts";

const NEVER = new AbortController().signal;

const PLAIN_REQUEST = { changedMeanwhile: [], elements: [], attachments: [], earlierAttachments: [] };

/** A host's sessions with no Worker: real git, sandboxes, dev servers and Codex, told directly what to do. */
export async function startInProcessHost({ sandbox = "auto", afterSession = onTestFinished } = {}) {
  const hostFolder = await realpath(await mkdtemp(join(tmpdir(), "reshape-test-")));
  const provided = await provideTemplateModules(templateModules(hostFolder).host);
  const [machine, model] = await Promise.all([probeMachine(sandbox, hostFolder), startModelService()]);

  const packages = new PackageStore(join(hostFolder, "packages"), Infinity, machine.canLayer);

  /** A session that runs these files, or else the starter, and ends with the test. */
  async function sessionOf(
    files?,
    {
      browserPath = undefined,
      template = "react-starter",
      registry = "http://127.0.0.1:9/",
      project = {},
      caFile = undefined,
      indexes = NO_INDEXES,
      capacity = new Capacity(Infinity),
      ...settings
    } = {},
  ) {
    const host = {
      ...{
        hostFolder,
        machine,
        provided,
        packages,
        browserPath,
        disk: new Disk(hostFolder, 0),
        watchdog: { watch() {} },
        capacity,
      },
      operatorNpm: { registry, scopes: {}, caFile },
      indexes: await prepareIndexes(indexes, hostFolder, caFile),
      settings: {
        EGRESS_ALLOW: [],
        GIT_ALLOW: [],
        CHECK_PAGES: 1,
        CHECK_PICTURES: false,
        PROJECT_CHECKS: true,
        ...settings,
      },
    };
    const folders = sessionFolders(hostFolder, randomUUID());
    const stored = new Map();
    const kept = { versions: [], conversation: undefined, generation: 0, guidance: NO_GUIDANCE };
    const startId = () => kept.versions.findIndex(({ madeBy }) => madeBy === "import") + 1 || 1;
    const current = () => kept.versions.findLast(({ isSetAside }) => !isSetAside);
    const api = {
      async request(method, path, body) {
        if (method === "PUT") stored.set(path, Buffer.from(body));
        else session.downloads.push(path);
        return stored.get(path);
      },
      modelAccess: async () => ({ granted: true, payer: "demo_key", bearer: DEMO_KEY, baseUrl: model.url }),
      launchSettings: async () => ({ ...DEFAULT_PROJECT_SETTINGS, env: {}, ...session.settings }),
      async adoptSetUp({ variables, ...found }) {
        Object.assign(session.settings, found, { env: { ...variables, ...session.settings.env } });
      },
      testUsers: async () => session.testUsers,
      tests: async () => session.tests,
      guidance: async () => kept.guidance,
      baseCommit: async () => kept.versions[startId() - 1].checkpoint.commit,
    };

    const session = {
      folders,
      /** The project's, as the owner has set them. */
      settings: project,
      testUsers: [],
      /** These are the kept tests. Unlike the Worker, this leaves them in after an undo. */
      tests: [],
      events: [],
      downloads: [],
      stored,
      versions: kept.versions,
      workspace: undefined as Workspace,
      /** How the last turn ended. */
      ended: undefined,

      async open() {
        session.workspace = new Workspace(host, folders, { api, emit: (event) => session.events.push(event), log });
        const base = await session.workspace.open({
          template,
          startId: startId(),
          checkpoints: kept.versions.slice(startId() - 1).map(({ checkpoint }) => checkpoint),
          head: current()?.checkpoint.commit,
          conversation: kept.conversation,
          data: session.events.findLast(({ type }) => type === "data_stored")?.data,
        });
        if (base) kept.versions.push(base);
      },
      close: () => session.workspace.close(async () => {}),
      async start() {
        const { server } = session.workspace.app;
        server.set({ run: true, generation: ++kept.generation });
        await server.settled(NEVER);
      },
      /** As after a sleep or a restart. `meanwhile` runs while it is closed. */
      async reopen(meanwhile?) {
        await session.close();
        await meanwhile?.();
        await session.open();
        await session.start();
      },
      /** As on another host. */
      loseDisk: () => rm(folders.root, { recursive: true }),
      cleanUp: () => freeFolders(machine.isolation, folders),

      /** Returns the turn's outcome, with the id of its version. */
      async ask(text, { guidance = NO_GUIDANCE, ...more } = {}, stopped = NEVER) {
        kept.guidance = guidance;
        const turn = { ...PLAIN_REQUEST, id: randomUUID(), text, ...more };
        session.ended = await session.workspace.turns.run(turn, stopped);
        const { outcome, conversation = kept.conversation } = session.ended;
        kept.conversation = conversation;
        if (!outcome.checkpoint) return outcome;
        const isSetAside = outcome.kind === "set_aside";
        const { added = [], retired = [] } = (!isSetAside && outcome.tests) || {};
        const own = added.map((test) => ({ ...test, version_id: kept.versions.length + 1 }));
        session.tests = [...session.tests.filter(({ id }) => !retired.includes(id)), ...own];
        return { ...outcome, id: kept.versions.push({ ...outcome, isSetAside }) };
      },
      goBack(type, versionId, more = {}) {
        const { checkpoint, madeBy } = kept.versions[versionId - 1];
        return session.ask(type, { ...more, task: { type, versionId, commit: checkpoint.commit, title: "", madeBy } });
      },
      /** Returns a model's step that replaces texts in the running version. Each edit is `[path, from, to]`. */
      async editing(...edits) {
        const texts = new Map();
        for (const [path, from, to] of edits) {
          const text = texts.get(path) ?? (await session.running(path));
          if (!text.includes(from)) throw new Error(`${path} does not have ${from}`);
          texts.set(
            path,
            text.replace(from, () => to),
          );
        }
        return addFiles(Object.fromEntries(texts));
      },
      async import(files) {
        const file = await new BlobStore(api).upload([await zipOf(files)]);
        const task = { type: "import", request: { kind: "zip", file } };
        const outcome = await session.ask("", { task });
        await session.start();
        return outcome;
      },

      /** The text with which the running app answers. */
      async preview(path, otherPort?, app = session.workspace.app) {
        const { socketPath, port } = await app.target();
        const options = { socketPath, path, headers: { host: `localhost:${otherPort ?? port}` }, agent: false };
        return text(await new Promise((resolve, reject) => request(options, resolve).on("error", reject).end()));
      },
      /** A file of the twin, or undefined. */
      inTwin: (path) => readFile(join(folders.twin.workspace.host, path), "utf8").catch(() => undefined),
      /** A file of the running copy, or undefined. */
      running: (path) => readFile(join(folders.workspace.host, path), "utf8").catch(() => undefined),
    };
    afterSession(() => session.close());
    await session.open();
    await (files ? session.import(files) : session.start());
    return session;
  }

  return {
    model,
    machine,
    sessionOf,
    async close() {
      model.close();
      await rm(hostFolder, { recursive: true, force: true });
    },
  };
}
