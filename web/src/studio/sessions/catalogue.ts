/** The sessions of the database, and the texts of the one that is open. */

import { make } from "../../dom";
import { field, input } from "../widgets";
import type { Session, Summary } from "./session";
import { Texts } from "./texts";

export interface Listing {
  database: string;
  sessions: Summary[];
  /** The videos in the task's folder. */
  videos: string[];
}

export class Catalogue {
  private readonly search = input({ type: "search", placeholder: "Find a session", ariaLabel: "Find a session" });
  private readonly list = Object.assign(document.createElement("select"), { size: 2, ariaLabel: "Sessions" });
  private readonly none = make("p", "quiet", "No name, person or notes have that.");
  private readonly videos = Object.assign(make("datalist", ""), { id: "videos-nearby" });
  private readonly texts: Texts;
  private sessions: Summary[] = [];
  readonly parts: HTMLElement[];

  /** `aboutVideo` goes under the video's field. */
  constructor(
    private readonly session: Session,
    aboutVideo: HTMLElement,
  ) {
    this.texts = new Texts(session, (name, change) => this.amend(name, change));
    const { person, video, notes } = this.texts.boxes;
    video.setAttribute("list", this.videos.id);
    video.placeholder = "A file in the task's folder";
    notes.rows = 3;
    this.parts = [
      make("div", "catalogue", this.search, this.list, this.none),
      field("Person", person),
      make("div", "", field("Video", video), this.videos, aboutVideo),
      field("Notes", notes),
    ];
    this.search.addEventListener("input", () => this.fill());
    this.list.addEventListener("change", () => this.open(this.list.value));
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
    const opening = this.session.open(this.sessions.find((it) => it.name === name) ?? this.sessions[0] ?? null);
    this.texts.catchUp();
    return opening;
  }

  private amend(name: string, change: Partial<Summary>): void {
    this.sessions = this.sessions.map((it) => (it.name === name ? { ...it, ...change } : it));
    if (name === this.session.name) this.session.summary.value = this.sessions.find((it) => it.name === name)!;
    this.fill();
  }

  private fill(): void {
    const sought = this.search.value.trim().toLowerCase();
    const found = this.sessions.filter((it) => `${it.name} ${it.person} ${it.notes}`.toLowerCase().includes(sought));
    const { options } = this.list;
    // The same ones stay, since a click on one may be what has just saved a text.
    if (options.length !== found.length || found.some(({ name }, i) => name !== options[i].value)) {
      this.list.replaceChildren(...found.map(({ name }) => Object.assign(new Option(name, name), { title: name })));
    }
    for (const [i, { person, created, duration, recording }] of found.entries()) {
      const facts = [person, dayOf(created), recording ? "recording" : lengthOf(duration)].filter(Boolean);
      options[i].dataset.facts = facts.join(" · ");
    }
    [this.list.value, this.none.hidden] = [this.session.name, found.length > 0];
  }
}

function dayOf(time: string): string {
  return new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
}

function lengthOf(seconds: number): string {
  return seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}
