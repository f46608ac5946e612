import { SIGNED_OUT } from "../../worker/protocol/api/apps.ts";
import type { Step } from "../../worker/protocol/page/views.ts";
import { actsOnGet, pathOf, WHY_NOT } from "./browser/reach.ts";
import { type Control, controlsIn } from "./browser/read-page.ts";
import { ownUrl } from "./browser/report.ts";
import type { Shot } from "./browser/take-shot.ts";
import { flaw } from "./flaws.ts";
import type { PageCache } from "./page-cache.ts";
import type { PageVisit, VisitOptions, VisitResult } from "./page-visit.ts";
import type { Pages } from "./pages.ts";
import type { Proof } from "./proof.ts";
import { isNamedAfter, pageOfFile, routesAmong } from "./routes.ts";
import { type Place, placeKey, type View } from "./views.ts";

/** The reply waits for the walk. Its time counts from the end of the visits that are made in any case. */
const LIMITS = {
  logic: { pages: 15, controls: 60, ms: 20_000 },
  words: { pages: 8, controls: 15, ms: 10_000 },
};
const MAX_NEEDED_CONTROLS = 8;
const MAX_NEW_LINKS = 4;
const MAX_AUDITS = 2;
const NO_SUCH_PAGE = "/no-such-page";

/** Controls are tried in this order. Only the first kind is tried once all of the change has been seen. */
const NEEDED = 0;
const NEARBY = 1;
const OTHER = 2;

type Notes = {
  /** These steps are worth telling. */
  told: Step[];
  /** The change ran or showed here. */
  showsChange: boolean;
  isGuess: boolean;
  before?: Shot | undefined;
  /** This picture was taken after a control had brought up the change. */
  laterShot?: Shot | undefined;
  /** The way to where it shows, as far as that saves nothing. */
  way?: Place;
};
export type WalkVisit = VisitResult & Notes;

/** A lead is a place to open, and perhaps a control to try there. `linkedFrom` holds a link that the change added. */
type Lead = { place: Place; control?: Control; isNear?: boolean; isGuess?: boolean; linkedFrom?: Notes };

type Deps = {
  pages: Pages;
  cache: PageCache;
  proof: Proof;
  view: View;
  options: VisitOptions;
  /** The tests have shown the change at these places, and have used the controls with these labels. */
  tested: { places: Place[]; labels: Set<string> };
  /** This many pages are opened even if the change has been seen. */
  minPages: number;
  isBrief: boolean;
  hasNewError(result: VisitResult): boolean;
  onFirstViewSound(): void;
};

export const looksSame = ({ before, shot }: Pick<WalkVisit, "before" | "shot">) =>
  !!shot && !!before?.png.equals(shot.png);
const wouldSave = ({ result }: PageVisit) => result.hasSaved || result.held.length > 0;
const targetOf = ({ steps }: Control) => steps.at(-1)?.target;

/** Opens the user's view, tries the controls that a change has touched, and follows links until all of it has run. */
export class Walk {
  readonly visits: WalkVisit[] = [];
  private readonly deps: Deps;
  private readonly needed: Lead[];
  private readonly controls = new Map<string, Lead>();
  private readonly tried = new Map<string, number>();
  private readonly opened = new Set<string>();
  private readonly newLinks = new Set<string>();
  private readonly touchedLines: Set<string>;
  private last: { lead: Lead; keys: string[] } | undefined;
  private missingPage: Promise<VisitResult | undefined> | undefined;
  private deadline: number | undefined;

  constructor(deps: Deps) {
    const { view, tested, proof } = deps;
    this.deps = deps;
    const others = tested.places.filter(({ path }) => path !== view.path);
    this.needed = [{ path: view.path, steps: view.steps }, ...others].map((place) => ({ place, isNear: true }));
    this.touchedLines = new Set(
      proof.files.flatMap(({ path, touchedLines }) => touchedLines.map((line) => `${path}:${line}`)),
    );
  }

  /** Opens one more tab, and stays in it for as long as it has something to try and no new error. */
  async next(): Promise<WalkVisit | "over" | "server is down"> {
    const { pages, view, options } = this.deps;
    const lead = this.needed.shift() ?? this.nextLead();
    if (!lead) return "over";
    this.last = { lead, keys: [] };
    if (!lead.control) this.opened.add(placeKey(lead.place));
    const notes: Notes = { told: [], showsChange: false, isGuess: lead.isGuess === true };
    const result = await pages.open({ ...view, ...lead.place }, options, (open) => this.explore(open, lead, notes));
    if (!result) return "server is down";
    const visit = Object.assign(notes, result);
    this.visits.push(visit);
    if (lead.linkedFrom && (await this.leadsNowhere(visit))) {
      const from = this.visits.find((other) => other === lead.linkedFrom);
      from?.flaws.push(flaw("dead_link", from.view.path, lead.place.path));
    }
    return visit;
  }

  /** The last visit says nothing, as when its server restarted under it. */
  repeatLast() {
    this.visits.pop();
    for (const key of this.last?.keys ?? []) this.tried.delete(key);
    if (this.last) this.needed.unshift(this.last.lead);
  }

  private get limits() {
    return this.deps.proof.isLogic && !this.deps.isBrief ? LIMITS.logic : LIMITS.words;
  }

  private get isSearching(): boolean {
    const { proof } = this.deps;
    const shown = this.visits.filter(({ showsChange }) => showsChange);
    const lacksDifference = proof.mustLookDifferent && shown.length > 0 && shown.every(looksSame);
    return proof.unproven.length > 0 || lacksDifference || (!proof.isLogic && proof.withUnseenStrings.length > 0);
  }

  private get hasTime(): boolean {
    return performance.now() < (this.deadline ?? Number.POSITIVE_INFINITY);
  }

  private nextLead(): Lead | undefined {
    this.deadline ??= performance.now() + this.limits.ms;
    const all = [...this.controls.keys()];
    return this.pick(all, NEARBY) ?? (this.hasTime ? this.nextPage() : undefined) ?? this.pick(all, OTHER);
  }

  /** Pages that are known to run the changed files come first, then the changed routes, then one of each linked route. */
  private nextPage(): Lead | undefined {
    const { cache, proof, minPages } = this.deps;
    const { isSearching, opened, visits } = this;
    const hasSeenApp = visits.some(({ reached }) => reached);
    if (opened.size >= (isSearching ? this.limits.pages : hasSeenApp ? minPages : 2)) return undefined;
    const all = ["/", ...visits.flatMap((visit) => visit.links), ...cache.links];
    const links = [...all.filter((link) => proof.files.some(({ path }) => isNamedAfter(path, link))), ...all];
    const routeOf = routesAmong(links);
    const routes = new Set(visits.map(({ place }) => routeOf(place.path)));
    const running = cache.places.filter(({ files }) => proof.files.some(({ path }) => files.get(path)));
    const changed = proof.files.flatMap(({ path }) => pageOfFile(path) ?? []).filter((path) => !actsOnGet(path));
    const leadsTo = (paths: string[]) => paths.map((path): Lead => ({ place: { path, steps: [] } }));
    const guesses = [
      { place: { path: "/", steps: [], as: SIGNED_OUT }, isGuess: true },
      { place: { path: NO_SUCH_PAGE, steps: [] }, isGuess: true },
    ];
    return [
      ...running.map(({ place }) => ({ place })),
      ...leadsTo([...changed, ...links.filter((path) => !routes.has(routeOf(path)))]),
      // The same page with other data may draw other parts.
      ...(isSearching ? [...guesses, ...leadsTo(links)] : []),
    ].find(({ place }) => !opened.has(placeKey(place)));
  }

  private isTouched(control: Control): boolean {
    const { label = "" } = targetOf(control) ?? {};
    // Where elements carry no marks, a new one is known by its new words.
    if (control.marks.length === 0)
      return this.deps.proof.files.some(({ words, isLogic }) => isLogic && words.includes(label));
    return control.marks.some((mark) => this.touchedLines.has(mark.replace(/:\d+$/, "")));
  }

  private rankOf({ control, isNear }: Lead): number | undefined {
    const { proof, tested } = this.deps;
    if (!control || control.href) return undefined;
    const isAffected = control.sendsForm && proof.isLogic && (isNear || proof.files.some(({ isWide }) => isWide));
    const needed = [...this.tried.values()].filter((rank) => rank === NEEDED).length;
    const isTested = tested.labels.has(targetOf(control)?.label.toLowerCase() ?? "");
    if ((isAffected || this.isTouched(control)) && !isTested && needed < MAX_NEEDED_CONTROLS) return NEEDED;
    if (!this.hasTime || this.tried.size >= this.limits.controls || !this.isSearching) return undefined;
    const isInFile = proof.unproven.some(({ path }) => control.marks.some((mark) => mark.startsWith(`${path}:`)));
    return isInFile || (control.sendsForm && proof.isLogic) ? NEARBY : OTHER;
  }

  /** Within a rank, a form comes before the buttons that may close it. */
  private pick(keys: string[], worstRank: number): Lead | undefined {
    const open = keys.filter((key) => !this.tried.has(key)).flatMap((key) => this.controls.get(key) ?? []);
    const ranked = Map.groupBy(open, (lead) => this.rankOf(lead));
    const [best = []] = [NEEDED, NEARBY, OTHER].flatMap((rank) =>
      rank <= worstRank && ranked.has(rank) ? [ranked.get(rank)] : [],
    );
    return best.find(({ control }) => control?.sendsForm) ?? best[0];
  }

  private async explore(visit: PageVisit, first: Lead, notes: Notes) {
    const isSound = () => visit.tab.isUsable && !this.deps.hasNewError(visit.result);
    const worstRank = Math.max(NEARBY, this.rankOf(first) ?? NEEDED);
    let lead = first.control && first;
    if (lead) this.markTried(lead);
    await this.arrive(visit, first, notes);
    for (let way = first.place; isSound(); ) {
      if (lead) way = (await this.tryControl(visit, lead, notes)) ?? way;
      const isNear = first.isNear || notes.showsChange;
      lead = isSound()
        ? this.pick(await this.offer(visit, { place: way, isNear, isGuess: first.isGuess }, notes), worstRank)
        : undefined;
      if (!lead) return;
      this.markTried(lead);
    }
  }

  private markTried(lead: Lead) {
    const key = lead.control?.key ?? "";
    this.tried.set(key, this.rankOf(lead) ?? OTHER);
    this.last?.keys.push(key);
  }

  /** Notes the controls that are at hand, and returns their keys. The way by which one was first seen is the shortest. */
  private async offer({ tab, result }: PageVisit, at: Lead, notes: Notes): Promise<string[]> {
    const { proof, view } = this.deps;
    if (!proof.isLogic && !this.isSearching) return [];
    const inputs = (view.recent ?? []).flatMap(({ action, target, value }): [string, string][] =>
      action === "fill" && value && target.label ? [[target.label, value]] : [],
    );
    const route = routesAmong([])(tab.path);
    return (await controlsIn(tab, inputs)).map((found) => {
      const control = { ...found, key: found.marks.length > 0 ? found.key : `${route} ${found.key}` };
      this.controls.set(control.key, { ...at, ...this.controls.get(control.key), control });
      const url = ownUrl(control.href, `http://localhost:${result.app.port}`);
      const path = control.href && url ? pathOf(url) : "/";
      const isNew =
        this.isTouched(control) ||
        proof.files.some(({ words }) => words.includes(path) || words.includes(path.slice(1)));
      const isOther = path !== "/" && path.replace(/\?.*/, "") !== tab.path.replace(/\?.*/, "") && !actsOnGet(path);
      if (isNew && isOther && !this.newLinks.has(path) && this.newLinks.add(path).size <= MAX_NEW_LINKS)
        this.needed.push({ place: { path, steps: [], as: at.place.as }, linkedFrom: notes });
      return control.key;
    });
  }

  /** A single-page app answers every address, so the page is compared with one that cannot exist. */
  private async leadsNowhere({ whyNot, text, place, files }: WalkVisit): Promise<boolean> {
    const { pages, view, options } = this.deps;
    if (whyNot) return whyNot === WHY_NOT.missing;
    this.missingPage ??= pages.look({ ...view, ...place, path: NO_SUCH_PAGE }, options, { withPicture: false });
    const missing = await this.missingPage;
    return (
      !!missing?.reached && missing.text === text && [...files].every(([path, ran]) => !ran || missing.files.get(path))
    );
  }

  private async arrive(visit: PageVisit, { place, control, isNear }: Lead, notes: Notes) {
    const { cache, proof, view, hasNewError, onFirstViewSound } = this.deps;
    const { tab } = visit;
    const isFirst = this.visits.length === 0;
    if (isFirst && tab.report.reached && !hasNewError(visit.result)) onFirstViewSound();
    const snapshot = cache.snapshotOf({ ...view, ...place });
    const gather = () => this.gather(visit, isNear && proof.isTested, snapshot?.styles);
    notes.showsChange = await gather();
    if (hasNewError(visit.result)) return;
    if (!notes.showsChange && this.isSearching) await tab.scrollThrough();
    if (!notes.showsChange && tab.hasScrolled) notes.showsChange = await gather();
    if (!control && (isFirst || (notes.showsChange && !this.hasPicturedChange))) {
      await visit.takePicture();
      if (!visit.result.followsSave) notes.before = snapshot?.shot;
    }
    const audits = this.visits.filter(({ isAudited }) => isAudited).length;
    if (notes.showsChange && !control && (proof.isLogic || proof.isRestyled) && audits < MAX_AUDITS)
      await visit.audit();
    // Others repeat this way in the preview, where nothing may be saved.
    if (notes.showsChange)
      notes.way = wouldSave(visit)
        ? { path: tab.steps[0]?.path ?? tab.path, steps: [] }
        : { path: tab.path, steps: [...tab.steps] };
    if (isFirst || notes.showsChange) notes.told.push(...tab.steps);
    if (!place.as && !control && !notes.isGuess && !visit.result.hasSaved) cache.learn(visit.result);
  }

  /** Returns the shortest known way to what the page shows afterwards. */
  private async tryControl(visit: PageVisit, lead: Lead, notes: Notes): Promise<Place | undefined> {
    const { tab } = visit;
    const { control, place } = lead;
    const count = tab.steps.length;
    const isTouched = !!control && this.isTouched(control);
    const mustAct = isTouched && !control.isSelected && /^(button|a)$/.test(targetOf(control)?.tag ?? "");
    for (const step of control?.steps ?? [])
      await visit.try({ ...step, mustAct: mustAct && step === control.steps.at(-1) });
    if (tab.steps.length === count) return undefined;
    const steps = [...place.steps, ...tab.steps.slice(count)];
    const isNews = await this.gather(visit);
    const isBroken = this.deps.hasNewError(visit.result);
    if (isNews || isBroken || this.tried.get(control?.key ?? "") === NEEDED) notes.told.push(...steps);
    if (isNews && !isBroken && !notes.showsChange && !this.hasPicturedChange) {
      if ((await visit.traces())?.words.length) notes.laterShot = await visit.takePicture();
      notes.way = wouldSave(visit) ? { path: steps[0]?.path ?? tab.path, steps: [] } : { path: tab.path, steps };
    }
    notes.showsChange ||= isNews;
    return { path: tab.path, steps, as: place.as };
  }

  private get hasPicturedChange(): boolean {
    return this.visits.some((visit) => visit.showsChange && !looksSame(visit));
  }

  /** Says whether more of the change has been seen. With `evenIfKnown`, any of it counts. */
  private async gather(visit: PageVisit, evenIfKnown = false, stylesBefore?: number): Promise<boolean> {
    const { proof } = this.deps;
    // A server has run some of its code before any page asked for it.
    const withStartUp = this.visits.length === 0 || proof.missing.some(({ scope }) => scope !== "function");
    const evidence = await visit.gather({ withStartUp });
    await visit.tab.updateReport();
    const { styles } = visit.result;
    const isStill = this.isSearching && proof.unproven.length === 0 && proof.mustLookDifferent;
    const isNews = proof.add({ ...evidence, isRestyled: (stylesBefore ?? styles) !== (styles ?? stylesBefore) });
    return isNews || ((evenIfKnown || isStill) && proof.isShownIn(evidence));
  }
}
