/** A session's person, video and notes. What is typed stays in the browser's storage until the database has it. */

import { make } from "../../dom";
import { call, latestOnly } from "../api";
import { ask, input, notify } from "../widgets";
import type { Session, Summary } from "./session";

/** Milliseconds. */
const TYPING_PAUSE = 1000;
const KEYS = ["person", "video", "notes"] as const;
type Key = (typeof KEYS)[number];

interface Draft {
  /** What the database had when the typing began. */
  was: string;
  text: string;
}

export class Texts {
  readonly boxes = { person: input(), video: input(), notes: document.createElement("textarea") };
  /** By where each is kept. */
  private readonly drafts = new Map<string, Draft & { of: Summary; key: Key }>();
  private readonly save = latestOnly(() => this.saveAll());
  private pause: number | undefined;

  /** `stored` is told what the database now has. */
  constructor(
    private readonly session: Session,
    private readonly stored: (name: string, change: Partial<Summary>) => void,
  ) {
    for (const key of KEYS) {
      this.boxes[key].addEventListener("input", () => this.onInput(key));
      this.boxes[key].addEventListener("change", this.save);
    }
    session.summary.watch((summary) => summary && this.show(summary));
  }

  private show(summary: Summary): void {
    for (const key of KEYS) {
      const place = placeOf(summary, key);
      const left = this.drafts.has(place) ? null : recall(place);
      if (left) this.drafts.set(place, { ...left, of: summary, key });
      const text = this.drafts.get(place)?.text ?? summary[key];
      if (this.boxes[key].value !== text) this.boxes[key].value = text;
    }
  }

  /** Whatever a reload or a stopped studio left unsaved. */
  catchUp(): void {
    if (this.drafts.size) this.save();
  }

  private onInput(key: Key): void {
    const of = this.session.summary.value!;
    const place = placeOf(of, key);
    const draft = { was: this.drafts.get(place)?.was ?? of[key], text: this.boxes[key].value };
    this.drafts.set(place, { ...draft, of, key });
    remember(place, draft);
    clearTimeout(this.pause);
    if (key === "notes") this.pause = setTimeout(this.save, TYPING_PAUSE);
  }

  private async saveAll(): Promise<void> {
    for (const [place, { of, key, was, text }] of [...this.drafts]) {
      const { name } = of;
      const offer = (was: string, text: string) =>
        this.session.inTurn(() => call<string>("annotate_session", { name, key, was, text }));
      let [mine, now] = [text, await offer(was, text)];
      while (now !== mine) {
        const chosen = await choose(name, key, this.drafts.get(place)?.text ?? mine, now);
        if (chosen === null) return notify(Error(`Your change to the ${key} of ${name} is not saved.`));
        this.drafts.set(place, { of, key, was: now, text: chosen });
        [mine, now] = [chosen, await offer(now, chosen)];
      }
      const latest = this.drafts.get(place)!;
      if (latest.text === now) this.drafts.delete(place);
      latest.was = now;
      remember(place, latest.text === now ? null : { was: now, text: latest.text });
      this.stored(name, { [key]: now });
      notify(`Saved the ${key} of ${name}.`);
    }
  }
}

/** The text to store, or null to decide later. */
async function choose(name: string, key: Key, mine: string, theirs: string): Promise<string | null> {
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
