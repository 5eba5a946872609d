/** The sessions of the database, and the texts of the one that is open. */

import { make } from "../../dom";
import { call } from "../api";
import { field, input, notify } from "../widgets";
import type { Session, Summary } from "./session";

export interface Listing {
  database: string;
  sessions: Summary[];
  /** The videos in the task's folder. */
  videos: string[];
}

export class Catalogue {
  private readonly search = input({ type: "search", placeholder: "Find a session", ariaLabel: "Find a session" });
  private readonly list = Object.assign(document.createElement("select"), { size: 2, ariaLabel: "Sessions" });
  private readonly videos = Object.assign(make("datalist", ""), { id: "videos-nearby" });
  private readonly texts = { person: input(), video: input(), notes: document.createElement("textarea") };
  private sessions: Summary[] = [];
  readonly parts: HTMLElement[];

  /** `aboutVideo` goes under the video's field. */
  constructor(
    private readonly session: Session,
    aboutVideo: HTMLElement,
  ) {
    const { person, video, notes } = this.texts;
    video.setAttribute("list", this.videos.id);
    video.placeholder = "A file in the task's folder";
    notes.rows = 3;
    this.parts = [
      make("div", "catalogue", this.search, this.list),
      field("Person", person),
      make("div", "", field("Video", video), this.videos, aboutVideo),
      field("Notes", notes),
    ];
    this.search.addEventListener("input", () => this.fill());
    this.list.addEventListener("change", () => this.open(this.list.value));
    for (const key of ["person", "video", "notes"] as const) {
      this.texts[key].addEventListener("change", () => this.annotate(key));
    }
  }

  /** The session that was open stays open, or else the newest is. */
  show({ sessions, videos }: Listing): Promise<void> {
    this.sessions = sessions.toReversed();
    this.videos.replaceChildren(...videos.map((name) => new Option(name)));
    const opening = this.open(this.session.name);
    this.fill();
    return opening;
  }

  private open(name: string): Promise<void> {
    const summary = this.sessions.find((it) => it.name === name) ?? this.sessions[0] ?? null;
    for (const key of ["person", "video", "notes"] as const) this.texts[key].value = summary?.[key] ?? "";
    return this.session.open(summary);
  }

  private fill(): void {
    const sought = this.search.value.trim().toLowerCase();
    const found = this.sessions.filter((it) => `${it.name} ${it.person} ${it.notes}`.toLowerCase().includes(sought));
    this.list.replaceChildren(
      ...found.map(({ name, person, created, duration, recording }) => {
        const facts = [person, created.slice(0, 10), recording ? "recording" : lengthOf(duration)].filter(Boolean);
        const option = Object.assign(new Option(name, name), { title: name });
        option.dataset.facts = facts.join(" · ");
        return option;
      }),
    );
    this.list.value = this.session.name;
  }

  private async annotate(key: keyof Catalogue["texts"]): Promise<void> {
    const [{ name }, text] = [this.session, this.texts[key].value];
    await call("annotate_session", { name, [key]: text });
    this.sessions = this.sessions.map((it) => (it.name === name ? { ...it, [key]: text } : it));
    if (name === this.session.name) this.session.summary.value = this.sessions.find((it) => it.name === name)!;
    this.fill();
    notify(`Saved the ${key} of ${name}.`);
  }
}

function lengthOf(seconds: number): string {
  return seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}
