/** A lane of events for each hand and one of the controls' states, under the trim. Only those near the view are drawn. */

import { make } from "../../dom";
import { placed, type Track } from "../timeline/track";
import { capitalised, EDGES, type HandEvent, type Mark, type Session, type Span } from "./session";

/** Pixels: narrower events have no edges to drag; and about the width of a letter. */
const [NARROW, LETTER] = [5, 7];
const LANES = ["right", "left", "states"];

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
    const near = <T extends Span>(spans: T[] = []) => spans.filter(({ start, end }) => start < to && end >= from);
    this.drawn = new Map(near(findings?.events).map((event) => [this.shape(event), event]));
    const held = near(holds(findings?.events ?? [])).map((it) =>
      placed(make("div", `hold ${it.hand}`), it.start, it.end),
    );
    this.element.replaceChildren(...held, ...near(findings?.marks).map(flag), ...this.drawn.keys());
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
    const element = placed(make("div", `event ${type} ${laneOf(event)}`), start, end);
    const corrected = found.start !== start || found.end !== end || found.graspType !== graspType;
    element.classList.toggle("corrected", corrected);
    element.classList.toggle("left-out", !event.kept);
    const notes = [corrected && "corrected", !event.kept && "left out by the trim"].filter(Boolean);
    const title = [nameOf(event), `${hand} hand`, `${start.toFixed(2)} to ${end.toFixed(2)} s`, ...notes].join(", ");
    Object.assign(element, { role: "option", title, ariaLabel: title });
    if ((end - start) * this.track.scale < NARROW) return element;
    const brief = { state: state ?? "", reach: piece.split(".")[0], grasp: graspType?.toLowerCase() }[type] ?? type;
    if ((end - start) * this.track.scale > LETTER * (1 + Math.min(brief.length, 7)))
      element.append(make("span", "", brief));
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
    const { session } = this;
    const target = press.target as Element;
    const [event, handle] = [this.drawn.get(target.closest(".event")!), this.handles.get(target)];
    if (press.button !== 0) return;
    // A time that is being typed goes to the event that it was typed for.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    if (event) session.choose(event);
    if (!handle) return;
    // The views follow the pointer, so that the moment can be seen before it is chosen.
    const [from, drop] = handle;
    session.seek(from);
    this.track.drag(press, {
      move: (seconds) => {
        session.seek(from + seconds);
        return [session.time.value, `${session.time.value.toFixed(2)} s`];
      },
      drop: (moved) => moved && drop(session.time.value),
    });
  }

  private onKey(key: KeyboardEvent): void {
    if (key.altKey || key.ctrlKey || key.metaKey || !/^(Arrow.*|Home|End)$/.test(key.key)) return;
    key.preventDefault();
    const { motion, event, time } = this.session;
    const next = neighbour(motion.value?.events ?? [], event, key.key, time.value);
    if (next) this.session.choose(next);
  }
}

/** Along the lane of the `chosen` event, or nearest to the time in the next lane that has any. */
function neighbour(
  events: HandEvent[],
  chosen: HandEvent | undefined,
  key: string,
  time: number,
): HandEvent | undefined {
  const lanes = LANES.map((lane) => events.filter((event) => laneOf(event) === lane)).filter((lane) => lane.length);
  const away = ({ start, end }: Span) => Math.max(start - time, time - end);
  const nearest = (lane: HandEvent[] = []) => lane.toSorted((a, b) => away(a) - away(b))[0];
  if (!chosen) return nearest(lanes[0]);
  const row = lanes.findIndex((lane) => lane.includes(chosen));
  if (key === "ArrowUp" || key === "ArrowDown") return nearest(lanes[row + (key === "ArrowUp" ? -1 : 1)]);
  if (key === "Home" || key === "End") return lanes[row].at(key === "Home" ? 0 : -1);
  return lanes[row][lanes[row].indexOf(chosen) + (key === "ArrowLeft" ? -1 : 1)];
}

function laneOf({ type, hand }: HandEvent): string {
  return type === "state" ? "states" : hand;
}

/** From each grasp to its release. */
function holds(events: HandEvent[]): (Span & { hand: string })[] {
  const grasped = new Map<string, number>();
  return events.flatMap(({ type, hand, start, end }) => {
    const since = grasped.get(hand);
    if (type === "grasp") grasped.set(hand, end);
    else if (type === "release" || type === "reach") grasped.delete(hand);
    return type === "release" && since !== undefined ? [{ hand, start: since, end: start }] : [];
  });
}

function flag({ kind, text, start, end }: Mark): HTMLElement {
  const title = kind === "gap" ? `Nothing came from ${text}` : `Mark: ${text}`;
  return Object.assign(placed(make("div", kind), start, end), { title });
}

export function nameOf({ type, piece, state }: HandEvent): string {
  return type === "state" ? `${piece}: ${state ?? "its values"}` : `${capitalised(type)} ${piece}`;
}
