import type { Step } from "../../../worker/protocol/page/views.ts";
import type { Atlas, Seen } from "../atlas.ts";
import type { Shot } from "../browser/take-shot.ts";
import type { Look } from "../look.ts";
import type { Errand, Opened, Pages } from "../pages.ts";
import type { Proof } from "../proof.ts";
import { type Place, placeKey, type View } from "../views.ts";
import type { Lead, Leads } from "./leads.ts";

/** One tab of a tour. `told` are the steps worth telling, and `hasProven` says that changed code first ran here. */
export type Stop = Opened & {
  told: Step[];
  hasProven: boolean;
  isGuess: boolean;
  isTrail: boolean;
  laterShot?: Shot | undefined;
  /** The way to where it first ran, as far as that saves nothing. */
  proving?: Place;
};

type Notes = Pick<Stop, "told" | "hasProven" | "laterShot" | "proving">;

type Needs = {
  pages: Pages;
  atlas: Atlas;
  proof: Proof;
  leads: Leads;
  view: View;
  errand: Errand;
  /** Whether it has a problem that is not known to be older than the change. */
  isSuspect(seen: Seen): boolean;
  onFirstViewSound(): void;
};

const wouldSave = ({ seen }: Look) => seen.hasSaved || seen.held.length > 0;

/** Walks through the changed app: first the user's own view, then wherever the leads go. */
export class Tour {
  readonly stops: Stop[] = [];
  private readonly needs: Needs;
  private upcoming: Lead | undefined;
  private last: Lead | undefined;

  constructor(needs: Needs) {
    const { path, steps } = needs.view;
    this.needs = needs;
    this.upcoming = { key: placeKey(needs.view), place: { path, steps } };
  }

  /** Opens one more tab, and stays in it until something is suspect or the next lead lies elsewhere. */
  async nextStop(): Promise<Stop | "over" | "server is down"> {
    const { pages, leads, view, errand } = this.needs;
    const hasSeenTheApp = this.stops.some(({ reached }) => reached);
    const lead = this.upcoming ?? (await leads.next()) ?? (hasSeenTheApp ? undefined : leads.home);
    this.upcoming = undefined;
    if (!lead) return "over";
    this.last = lead;
    leads.follow(lead, false);
    const visitor = lead.isSignedOut ? { width: view.width } : view;
    const notes: Notes = { told: [], hasProven: false };
    const opened = await pages.open({ ...visitor, ...lead.place }, errand, (look) => this.explore(look, lead, notes));
    if (!opened) return "server is down";
    const stop = { ...opened, ...notes, isGuess: lead.isGuess === true, isTrail: lead.isTrail === true };
    this.stops.push(stop);
    return stop;
  }

  /** The last stop says nothing, as its server restarted under it. */
  repeatLastStop() {
    const stop = this.stops.pop();
    const place = stop && (stop.view.steps.length > stop.place.steps.length ? stop.view : stop.place);
    // Its control is among the steps by now.
    const again = { ...this.last, control: undefined };
    this.upcoming = place && {
      ...again,
      key: placeKey(place),
      place: { path: place.path, steps: place.steps, as: place.as },
    };
  }

  private async explore(look: Look, first: Lead, notes: Notes) {
    const { leads, isSuspect } = this.needs;
    await this.arrive(look, first, notes);
    let way: Place = first.place;
    let lead = first.control && first;
    while (!isSuspect(look.seen) && look.tab.isUsable) {
      if (lead) way = (await this.tryControl(look, lead, notes)) ?? way;
      if (isSuspect(look.seen)) return;
      const atHand = leads.offer(way, leads.wantsControls ? await look.tab.controls() : [], first.isSignedOut);
      lead = await leads.next(atHand);
      if (!lead || !atHand.has(lead.key)) {
        this.upcoming = lead;
        return;
      }
      leads.follow(lead, true);
    }
  }

  private async arrive(look: Look, { isSignedOut, isTrail, place }: Lead, notes: Notes) {
    const { atlas, proof, isSuspect, onFirstViewSound } = this.needs;
    const { tab } = look;
    const isFirstStop = this.stops.length === 0;
    if (isFirstStop && tab.report.reached && !isSuspect(look.seen)) onFirstViewSound();
    notes.hasProven = await this.gather(look);
    if (isSuspect(look.seen)) return;
    if (isFirstStop || (notes.hasProven && !this.hasProven)) await look.takePicture();
    if (proof.unproven.length > 0) await tab.scrollThrough();
    if (tab.hasScrolled && proof.unproven.length > 0) notes.hasProven = (await this.gather(look)) || notes.hasProven;
    if (notes.hasProven) notes.proving = { path: tab.path, steps: [...tab.steps] };
    // Others repeat this way in the preview, where nothing may be saved.
    if (notes.hasProven && wouldSave(look)) notes.proving = { path: tab.steps[0]?.path ?? tab.path, steps: [] };
    if (isFirstStop || isTrail || notes.hasProven) notes.told.push(...tab.steps);
    if (!isSignedOut && !place.as && !look.seen.hasSaved) atlas.learn(look.seen);
  }

  /** Returns the shortest known way to what the page shows afterwards. */
  private async tryControl(look: Look, lead: Lead, notes: Notes): Promise<Place | undefined> {
    const { atlas, proof, leads, isSuspect } = this.needs;
    const { tab } = look;
    const before = tab.steps.length;
    for (const step of lead.control?.steps ?? []) if (tab.isUsable) await tab.take(step);
    const taken = tab.steps.slice(before);
    if (taken.length === 0) return void leads.putOff(lead);
    const steps = [...lead.place.steps, ...taken];
    const isNews = await this.gather(look);
    const isBroken = isSuspect(look.seen);
    if (isNews || isBroken || leads.isTouched(lead)) notes.told.push(...steps);
    const isFirstProof = isNews && !isBroken && !notes.hasProven && !this.hasProven;
    if (isFirstProof && (await tab.traces(proof.words))?.words.length) notes.laterShot = await look.takePicture();
    if (isFirstProof)
      notes.proving = wouldSave(look) ? { path: steps[0]?.path ?? tab.path, steps: [] } : { path: tab.path, steps };
    notes.hasProven ||= isNews;
    if (!lead.isSignedOut && !lead.place.as) atlas.learnLinks(look.seen.place, tab.report.links);
    const hasFollowedLink = lead.control?.isLink && tab.path !== taken[0]?.path;
    return { path: tab.path, steps: hasFollowedLink ? [] : steps, as: lead.place.as };
  }

  private get hasProven(): boolean {
    return this.stops.some(({ hasProven }) => hasProven);
  }

  /** Says whether more of the change has been seen to run. */
  private async gather(look: Look): Promise<boolean> {
    const { atlas, proof } = this.needs;
    // A server has run some of its code before any page asked for it.
    const withStartUp = this.stops.length === 0 || proof.missing.some(({ scope }) => scope !== "function");
    const evidence = await look.evidence(proof.words, withStartUp);
    await look.tab.updateReport();
    const { view, place, styles } = look.seen;
    const stylesBefore = atlas.sightOf({ ...view, ...place })?.styles;
    return proof.add({ ...evidence, isRestyled: (stylesBefore ?? styles) !== (styles ?? stylesBefore) });
  }
}
