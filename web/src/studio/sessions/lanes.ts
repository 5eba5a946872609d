/** A lane of events for each hand and one of the controls' states, under the trim. Only those near the view are drawn. */

import { make } from "../../dom";
import { placed, type Track } from "../timeline/track";
import { capitalised, EDGES, type HandEvent, type Session } from "./session";

/** Pixels: narrower events have no edges to drag. */
const NARROW = 5;

export class EventLanes {
  readonly element = Object.assign(make("div", "lanes"), { role: "listbox", tabIndex: 0, ariaLabel: "Events" });
  /** For each handle: the time that it is at, and what a drag does. */
  private readonly handles = new WeakMap<Element, [number, (time: number) => unknown]>();
  private drawn = new Map<Element, HandEvent>();

  constructor(
    private readonly session: Session,
    private readonly track: Track,
  ) {
    track.window.watch(() => this.draw()); // it is laid out anew whenever the events change
    session.chosen.watch(() => this.markChosen());
    this.element.addEventListener("pointerdown", (event) => this.onPress(event));
    this.element.addEventListener("keydown", (event) => this.onKey(event));
  }

  private draw(): void {
    const [findings, { from, to }] = [this.session.motion.value, this.track.window.value];
    const near = findings?.events.filter(({ start, end }) => start < to && end > from) ?? [];
    this.drawn = new Map(near.map((event) => [this.shape(event), event]));
    this.element.replaceChildren(...this.drawn.keys());
    this.markChosen();
    if (!findings) return;
    const { trim, duration } = findings;
    this.element.append(placed(make("div", "cut"), 0, trim.start), placed(make("div", "cut"), trim.end, duration));
    for (const edge of EDGES) {
      const handle = Object.assign(placed(make("i", `trim ${edge}`), trim[edge]), {
        title: `Drag to trim the ${edge}`,
      });
      this.handles.set(this.element.appendChild(handle), [trim[edge], (time) => this.session.trim(edge, time)]);
    }
  }

  private shape(event: HandEvent): HTMLElement {
    const { type, hand, start, end, found, graspType, piece, state } = event;
    const element = placed(make("div", `event ${type} ${type === "state" ? "" : hand}`), start, end);
    const corrected = found.start !== start || found.end !== end || found.graspType !== graspType;
    element.classList.toggle("corrected", corrected);
    element.classList.toggle("left-out", !event.kept);
    const notes = [corrected && "corrected", !event.kept && "left out by the trim"].filter(Boolean);
    const title = [nameOf(event), `${hand} hand`, `${start.toFixed(2)} to ${end.toFixed(2)} s`, ...notes].join(", ");
    Object.assign(element, { role: "option", title, ariaLabel: title });
    if ((end - start) * this.track.scale < NARROW) return element;
    const brief = { state: state ?? "", reach: piece, grasp: graspType?.toLowerCase() }[type] ?? type;
    if ((end - start) * this.track.scale > 6 * Math.min(brief.length, 6)) element.append(make("span", "", brief));
    for (const edge of type === "state" ? [] : EDGES) {
      const handle = element.appendChild(make("i", `edge ${edge}`));
      this.handles.set(handle, [event[edge], (time) => this.session.moveBoundary(event, edge, time)]);
    }
    return element;
  }

  private markChosen(): void {
    this.element.removeAttribute("aria-activedescendant");
    for (const [element, { id }] of this.drawn) {
      const chosen = id === this.session.chosen.value;
      Object.assign(element, { id: `event-${id}`, ariaSelected: `${chosen}` });
      if (chosen) this.element.setAttribute("aria-activedescendant", element.id);
    }
  }

  private onPress(press: PointerEvent): void {
    const target = press.target as Element;
    const [event, handle] = [this.drawn.get(target.closest(".event")!), this.handles.get(target)];
    if (press.button !== 0) return;
    if (event) this.session.choose(event);
    if (!handle) return;
    // The views follow the pointer, so that the moment can be seen before it is chosen.
    const [[from, drop], { time, playing, motion }] = [handle, this.session];
    [playing.value, time.value] = [false, from];
    this.track.drag(press, {
      move: (seconds) => {
        time.value = Math.min(Math.max(from + seconds, 0), motion.value?.duration ?? 0);
        return [time.value, `${time.value.toFixed(2)} s`];
      },
      drop: (moved) => moved && drop(time.value),
    });
  }

  private onKey(key: KeyboardEvent): void {
    const events = [...(this.session.motion.value?.events ?? [])].sort((a, b) => a.start - b.start);
    const way = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[key.key];
    if (!way || !events.length || key.altKey || key.ctrlKey || key.metaKey) return;
    key.preventDefault();
    const next = events.indexOf(this.session.event!) + way;
    this.session.choose(events[Math.min(Math.max(next, 0), events.length - 1)]);
  }
}

export function nameOf({ type, piece, state }: HandEvent): string {
  return type === "state" ? `${piece}: ${state ?? "its values"}` : `${capitalised(type)} ${piece}`;
}
