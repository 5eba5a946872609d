/** A session's person, video and notes. What is typed stays in the browser's storage until the database has it. */

import { make } from "../../dom";
import { call, latestOnly, Refusal } from "../api";
import { ask, input, notify } from "../widgets";
import type { Session, Summary } from "./session";

/** Milliseconds. */
const TYPING_PAUSE = 1000;
const KEYS = ["person", "video", "notes"] as const;
type Key = (typeof KEYS)[number];

interface Draft {
  name: string;
  key: Key;
  /** What the database had when the typing began. */
  was: string;
  text: string;
}

export class Texts {
  readonly boxes = { person: input(), video: input(), notes: document.createElement("textarea") };
  /** By where each is kept. */
  private readonly drafts = new Map<string, Draft>();
  private readonly save = latestOnly(() => this.saveAll());
  private pause: number | undefined;

  /** `stored` is told what the database now has. */
  constructor(
    private readonly session: Session,
    private readonly stored: (name: string, change: Partial<Summary>) => void,
  ) {
    for (const key of KEYS) {
      this.boxes[key].addEventListener("input", () => this.onInput(key));
      // A dialog takes the focus, and that is no reason to ask again.
      this.boxes[key].addEventListener("change", () => document.querySelector("dialog[open]") || this.save());
    }
    session.summary.watch((summary) => summary && this.show(summary));
  }

  private show(summary: Summary): void {
    for (const key of KEYS) {
      const place = placeOf(summary, key);
      const left = this.drafts.has(place) ? null : recall(place);
      if (left) this.drafts.set(place, left);
      const text = this.drafts.get(place)?.text ?? summary[key];
      if (this.boxes[key].value !== text) this.boxes[key].value = text;
    }
  }

  /** Whatever a reload or a stopped studio left unsaved. */
  catchUp(): void {
    if (this.drafts.size) this.save();
  }

  private onInput(key: Key): void {
    const summary = this.session.summary.value!;
    const place = placeOf(summary, key);
    const draft = this.drafts.get(place) ?? { name: summary.name, key, was: summary[key], text: "" };
    draft.text = this.boxes[key].value;
    this.drafts.set(place, draft);
    remember(place, draft);
    clearTimeout(this.pause);
    if (key === "notes") this.pause = setTimeout(this.save, TYPING_PAUSE);
  }

  private async saveAll(): Promise<void> {
    for (const [place, draft] of this.drafts) {
      await this.saveOne(place, draft).catch((error) => {
        if (!(error instanceof Refusal)) throw error;
        this.drafts.delete(place); // the browser's storage still has it
        notify(error);
      });
    }
  }

  /** The draft may be typed on meanwhile. */
  private async saveOne(place: string, draft: Draft): Promise<void> {
    const { name, key } = draft;
    for (;;) {
      const offered = { ...draft };
      const now = await this.session.inTurn(() => call<string>("annotate_session", offered));
      const text = now === offered.text ? draft.text : await choose(draft, now);
      if (text === null) return notify(Error(`Your change to the ${key} of ${name} is not saved.`));
      remember(place, text === now ? null : Object.assign(draft, { was: now, text }));
      if (text !== now) continue;
      this.drafts.delete(place);
      this.stored(name, { [key]: now });
      return notify(`Saved the ${key} of ${name}.`);
    }
  }
}

/** The text to store, or null to decide later. */
async function choose({ name, key, text: mine }: Draft, theirs: string): Promise<string | null> {
  const texts: Record<string, string> = { "Keep mine": mine, "Take theirs": theirs };
  const choices = key === "notes" ? { "Keep both": `${theirs}\n${mine}`, ...texts } : texts;
  const quoted = (whose: string, text: string) => make("div", "field", make("span", "", whose), make("q", "", text));
  const content = [quoted("Mine", mine), quoted("Theirs", theirs)];
  const choice = await ask(`Someone else has changed the ${key} of ${name}`, content, Object.keys(choices));
  return choice && choices[choice as keyof typeof choices];
}

function placeOf({ name, created }: Summary, key: Key): string {
  return `actioncap session ${JSON.stringify([name, created, key])}`;
}

function recall(place: string): Draft | null {
  try {
    return JSON.parse(localStorage.getItem(place) ?? "null");
  } catch {
    return null;
  }
}

function remember(place: string, draft: Draft | null): void {
  try {
    if (draft) localStorage.setItem(place, JSON.stringify(draft));
    else localStorage.removeItem(place);
  } catch {
    // A browser without storage still saves as soon as the typing pauses.
  }
}
