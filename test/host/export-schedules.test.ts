// @module-tag slow
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { TOKENS } from "../support/github-api.ts";
import { startGitHub } from "../support/github-service.ts";
import { PARTIAL_CHECK, startProduct } from "../support/product.ts";

const SCHEDULES = process.env.CHAOS ? 40 : 3;
const MOVES_EACH = 30;

const { git, api, apiUrl } = await startGitHub();
let product: Awaited<ReturnType<typeof startProduct>>;
let user: Awaited<ReturnType<typeof register>>;

beforeAll(async () => {
  product = await startProduct({ ...PARTIAL_CHECK, GIT_ALLOW: `127.0.0.1:${git.port}`, GITHUB_API_URL: apiUrl });
  user = await register(product, "connected");
  await user.call("PUT", "/github/token", { token: TOKENS.full });
});

afterAll(async () => {
  await product?.dispose();
  await git.close();
});

const SLOTS = 2 * MOVES_EACH;
const pick = (list, index) => list[index % list.length];
const sorted = (items) => [...new Set(items)].sort();

/** Every edit fills an empty slot of one page with a mark, which says who made it: `Mine`, `Engineer` or `Trunk`. */
const marksIn = (text, who = "\\w+") => sorted(text.match(new RegExp(`\\b${who} \\d\\d(?= here)`, "g")) ?? []);
const titleOf = (mark) => `Change “Slot ${mark.slice(-2)} empty” to “${mark} here”`;

/** Plays a user and their team on one repository, and keeps its own record of what the user still has. */
class World {
  slots = 10;
  /** By version id: the user's marks in the app, and the mark that the version made. */
  versions = new Map();
  mine = [];
  /** These commits are the engineers' on the open pull request. */
  pushed = [];
  exports = 0;

  constructor(readonly name: string) {}

  async begin() {
    const slots = Array.from({ length: SLOTS }, (_, at) => `<p>Slot ${at + 10} empty</p>\n<hr>\n<hr>\n<hr>\n`);
    await git.commit(this.name, { "index.html": `<!doctype html>\n${slots.join("")}` });
    api.addRepository(this.name);
    this.session = await user.starterSession();
    await this.session.import({ git_url: `${git.url}/${this.name}` });
  }

  get pull() {
    return api.pullsOf(this.name).find(({ state }) => state === "open");
  }
  file = (revision) => git.run(this.name, "show", `${revision}:index.html`);
  own = (path) => `/sessions/${this.session.id}${path}`;

  async keep({ result, content }, mine, made?) {
    expect(result.kind, content).toBe("changed");
    this.mine = sorted(mine);
    this.versions.set(result.version_id, { mine: this.mine, made });
    expect(marksIn((await this.session.preview("/")).text, "Mine")).toEqual(this.mine);
  }

  async edit(session) {
    const slot = this.slots++;
    return [await session.ask(`Change "Slot ${slot} empty" to "Mine ${slot} here"`), `Mine ${slot}`];
  }

  async commitTo(branch, who) {
    const slot = this.slots++;
    const text = (await this.file(branch)).replace(`Slot ${slot} empty`, `${who} ${slot} here`);
    return git.commit(this.name, { "index.html": `${text}\n` }, branch);
  }

  async change() {
    const [reply, mark] = await this.edit(this.session);
    await this.keep(reply, [...this.mine, mark], mark);
  }

  async undo(index) {
    const isIn = ([, { made }]) => this.mine.includes(made);
    const [id, { made }] = pick([...this.versions].filter(isIn), index) ?? [0, {}];
    if (!id) return;
    await this.keep(
      await this.session.act(`versions/${id}/undo`),
      this.mine.filter((mark) => mark !== made),
    );
  }

  async restore(index) {
    const [id, { mine }] = pick([...this.versions].slice(0, -1), index) ?? [0, {}];
    if (!id) return;
    const reply = await this.session.act(`versions/${id}/restore`);
    if (reply.result.kind !== "unchanged") await this.keep(reply, mine);
  }

  /** Tries another direction from some version, and uses it. Only one on the same commit of the trunk can be used. */
  async direction(index) {
    const [id, { mine }] = pick([...this.versions], index) ?? [0, {}];
    if (!id) return;
    const other = await user.session((await user.call("POST", this.own(`/versions/${id}/fork`))).id).running();
    const [{ result }, mark] = await this.edit(other);
    const reply = await this.session
      .act("versions", { session_id: other.id, version_id: result.version_id })
      .catch((error) => {
        expect(error.message).toContain("do not build on the same commit");
      });
    await user.call("DELETE", `/sessions/${other.id}`);
    if (reply) await this.keep(reply, [...mine, mark]);
  }

  async engineerPushes() {
    if (this.pull) this.pushed.push(await this.commitTo(this.pull.head, "Engineer"));
  }

  trunkMoves = () => this.commitTo("trunk", "Trunk");

  async update() {
    const reply = await this.session.act("update", {});
    if (reply.result.kind !== "unchanged") await this.keep(reply, this.mine);
    const theirs = (await this.file("trunk")) + (this.pull ? await this.file(this.pull.head) : "");
    expect(marksIn((await this.session.preview("/")).text), reply.content).toEqual(
      expect.arrayContaining(marksIn(theirs, "(Trunk|Engineer)")),
    );
    expect((await user.call("POST", this.own("/pull-request/refresh"))).pull_request?.new_commits ?? []).toEqual([]);
  }

  close() {
    if (this.pull) Object.assign(this.pull, { state: "closed" });
  }

  async squash() {
    const { pull, name } = this;
    if (!pull) return;
    await git.run(name, "merge", "--quiet", "--squash", pull.head);
    await git.run(name, "commit", "--quiet", "--allow-empty", "--message", "Squashed");
    Object.assign(pull, { state: "closed", merged_at: new Date().toISOString() });
  }

  /** Each bit of `index` holds one change back, in half of the exports. */
  async export(index) {
    const { name } = this;
    const trunk = await this.file("trunk");
    const merged = marksIn(trunk, "Mine");
    const due = new Map([
      ...merged.filter((mark) => !this.mine.includes(mark)).map((mark) => [`Revert “${titleOf(mark)}”`, mark]),
      ...this.mine.filter((mark) => !merged.includes(mark)).map((mark) => [titleOf(mark), mark]),
    ]);
    const { changes } = await user.call("GET", this.own("/pull-request/draft"));
    expect(sorted(changes.map(({ title }) => title))).toEqual(sorted(due.keys()));
    const chosen = changes.filter((_, at) => index % 2 === 0 || (index >> (1 + (at % 6))) % 2 === 0);

    if (!this.pull) this.pushed = [];
    const onBranch = this.pull ? await this.file(this.pull.head) : "";
    const run = await this.session.toGitHub({ changes: chosen.map(({ id }) => id) });
    expect(run.status, run.detail).toBe("done");
    if (!this.pull) return expect(chosen).toEqual([]);

    this.exports++;
    const ifMerged = await this.file(await git.run(name, "merge-tree", "--write-tree", "trunk", this.pull.head));
    const wanted = new Set(merged).symmetricDifference(new Set(chosen.map(({ title }) => due.get(title))));
    const inApp = (await this.session.preview("/")).text;
    expect(marksIn(ifMerged)).toEqual(sorted([...wanted, ...marksIn(trunk + onBranch + inApp, "(Trunk|Engineer)")]));
    for (const commit of this.pushed) await git.run(name, "merge-base", "--is-ancestor", commit, this.pull.head);
    const [, listed = ""] = /### What changed\n\n(.*?)\n\n/s.exec(this.pull.body) ?? [];
    expect(listed.split("\n").filter(Boolean)).toEqual(chosen.map(({ title }) => `- ${title}`));
    expect(marksIn(this.pull.body)).toEqual(sorted(chosen.map(({ title }) => due.get(title))));
  }
}

const MOVES = [
  ...["change", "change", "change", "export", "export", "export", "engineerPushes", "engineerPushes"],
  ...["undo", "restore", "direction", "trunkMoves", "update", "update", "close", "squash"],
];
const schedule = fc.array(fc.tuple(fc.constantFrom(...MOVES), fc.nat(127)), {
  minLength: MOVES_EACH,
  maxLength: MOVES_EACH,
});

test.each(Array.from({ length: SCHEDULES }, (_, at) => at + 1))(
  "in schedule %d, each export holds the base, the engineers' commits and the chosen changes, and names just those",
  async (seed) => {
    const [moves] = fc.sample(schedule, { seed, numRuns: 1, unbiased: true });
    const world = new World(`team/schedule-${seed}`);
    await world.begin();
    const played = [];
    for (const [move, index] of [["change"], ...moves, ["change"], ["export", 0]]) {
      played.push(`${move} ${index ?? ""}`.trim());
      try {
        await world[move](index);
      } catch (error) {
        error.message = `After ${played.join(", ")}: ${error.message}`;
        throw error;
      }
    }
    expect([world.exports > 0, api.faults]).toEqual([true, []]);
    await user.call("DELETE", `/sessions/${world.session.id}`);
  },
);
