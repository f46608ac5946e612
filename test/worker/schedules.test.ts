import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createSchema } from "../../worker/migrations/run.ts";
import { AUTHORS, Simulation, settlePromises } from "./support/simulation.ts";

const BATCH = 100;
const SCHEDULES = env.CHAOS ? 10_000 : BATCH;

const pick = (list, index) => list[index % list.length];

const MOVES = {
  type: (world, index) => world.type(pick(world.tabs, index)),
  deliver: (world, index) => pick(world.busyWires(), index)?.shift()(),
  deliverAll: (world) => world.deliverEverything(),
  repeat: (world, index) =>
    pick(
      world.busyWires().filter((wire) => wire === wire.link.wires[0] && wire.hasOpened),
      index,
    )?.[0](),
  drop: (world, index) =>
    pick(
      world.wires.filter(({ link }) => !link.isBroken),
      index,
    )?.link.drop(index % 3 > 0),
  answerHttp: (world, index) => world.parcels.splice(index % world.parcels.length, 1)[0]?.deliver(),
  loseHttp: (world, index) => world.parcels.splice(index % world.parcels.length, 1)[0]?.lose(),
  wait: (world, index) => world.advance(pick([300, 1_000, 6_000, 45_000], index)),
  retry: (world, index) => void pick(world.tabs, index).reconnect(),
  stop: (world, index) => void pick(world.tabs, index).stopTurn(),
  openTab: (world, index) => world.tabs.length < 4 && world.openTab(pick(AUTHORS, index)),
  setRole: (world, index) => world.setRole(pick(AUTHORS.slice(1), index), index % 3 === 0 ? "editor" : "viewer"),
  evict: (world) => world.evict(),
  dialHost: (world, index) => world.dialHost(index % 2 === 0),
};

const OFTEN = ["type", "type", "deliver", "deliver", "deliver", "deliver", "answerHttp"];
const schedule = fc.array(fc.tuple(fc.constantFrom(...Object.keys(MOVES), ...OFTEN), fc.nat(100)), {
  minLength: 20,
  maxLength: 80,
});

function expectAgreement({ session, sent, tabs, lowered, given }) {
  const log = session.log.range({});
  const requests = log.filter(({ role }) => role === "user");
  const authorOf = (text) => text.split(" ").at(-1);
  const texts = requests.map(({ content }) => content);
  // A viewer's is refused, and goes back to their composer.
  const due = sent.filter((text) => texts.includes(text) || !lowered.has(authorOf(text)));
  expect(texts.toSorted(), "each message is stored once").toEqual(due.toSorted());
  expect(
    requests.map(({ author }) => author.id),
    "under its author's name",
  ).toEqual(texts.map(authorOf));
  const replies = log.filter(({ result }) => result);
  expect(replies.map(({ result }) => result.message_id).sort(), "each turn ends once").toEqual(
    requests.map(({ id }) => id).sort(),
  );
  const ran = replies.flatMap(({ content, result }) => (content.startsWith("Withdrawn") ? [] : result.message_id));
  expect(ran, "in order").toEqual(requests.map(({ id }) => id).filter((id) => ran.includes(id)));
  for (const { text, visitor, role } of given)
    expect([visitor, role], "a turn runs as its author, who may edit").toEqual([authorOf(text), "editor"]);
  for (const { id, author } of session.history.all())
    expect(author, "a version is its request's author's").toEqual(
      session.log.byId(session.log.changeOf(id).result.message_id).author,
    );
  expect(session.history.all(), "each change is one version").toHaveLength(
    log.filter(({ result }) => result?.kind === "changed").length,
  );
  for (const { state, author } of tabs) {
    expect(
      state.stored.map(({ id }) => id),
      "every tab shows the log",
    ).toEqual(log.map(({ id }) => id));
    const present = session.clients.present().map(({ id }) => id);
    expect([author, ...state.others.map(({ id }) => id)].sort(), "and who is there").toEqual(present.sort());
    expect([state.pending.length, state.phase === "working"], "and waits for nothing").toEqual([0, false]);
  }
}

const seeds = Array.from({ length: SCHEDULES / BATCH }, (_, index) => index + 1);

test.each(seeds)("several authors' clients and the log agree after any schedule of faults (seed %i)", async (seed) => {
  let messages = 0;
  await runInDurableObject(env.SESSIONS.getByName(`schedules ${seed}`), async (_instance, { storage }) => {
    const property = fc.asyncProperty(schedule, async (moves) => {
      await storage.deleteAll();
      createSchema(storage);
      const world = new Simulation(storage);
      for (const id of AUTHORS.slice(0, 2)) world.openTab(id);
      await world.deliverEverything();
      for (const [name, index] of moves) {
        await MOVES[name](world, index);
        await settlePromises();
      }
      await world.heal();
      expectAgreement(world);
      messages += world.sent.length;
    });
    await fc.assert(property, { seed, numRuns: BATCH });
  });
  expect(messages).toBeGreaterThan(BATCH);
});
