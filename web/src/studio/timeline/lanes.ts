/** A lane of actions for each hand and for the eyes. Only those near the view are drawn. */

import { make } from "../../dom";
import type { Block, Phase } from "../checks";
import { failures } from "../failures";
import type { Selection } from "../selection";
import type { Task } from "../task";
import { NUDGE, type Retiming, tidy } from "./retiming";
import { placed, type Track } from "./track";

/** Pixels: narrower actions show no name, phases or edges. */
const NARROW = 12;

export class Lanes {
  readonly element = Object.assign(make("div", "lanes"), { role: "listbox", tabIndex: 0, ariaLabel: "Actions" });
  private drawn = new Map<Element, Block>();
  private readonly edges = new WeakMap<Element, Phase>();

  constructor(
    private readonly task: Task,
    private readonly track: Track,
    private readonly selection: Selection,
    private readonly retiming: Retiming,
  ) {
    // The track is laid out anew whenever the blocks or the motion change.
    track.window.watch(() => this.draw());
    selection.block.watch(() => this.markChosen());
    this.element.addEventListener("pointerdown", (event) => this.onPress(event));
    this.element.addEventListener("keydown", (event) => this.onKey(event));
  }

  private draw(): void {
    const { from, to } = this.track.window.value;
    const near = this.task.checks.blocks.value.filter(
      ({ phases }) => phases[0].start < to && phases.at(-1)!.end > from,
    );
    const lanesOf = ({ hand }: Block) => (hand === "both" ? ["right", "left"] : [hand]);
    this.drawn = new Map(near.flatMap((block) => lanesOf(block).map((lane) => [this.shape(block, lane), block])));
    this.element.replaceChildren(...this.drawn.keys());
    this.markChosen();
  }

  private shape(block: Block, lane: string): HTMLElement {
    const { label, phases } = block;
    const [start, end] = [phases[0].start, phases.findLast(({ name }) => name !== "relax")!.end];
    const reasons = failures(block, this.task.motion.value);
    const element = placed(make("div", `block ${lane}`), start, end);
    element.classList.toggle("fails", reasons.length > 0);
    element.classList.toggle("pause", block.step === null);
    const times = phases.map((phase) => `${phase.name} ${(phase.end - phase.start).toFixed(2)} s`).join(", ");
    Object.assign(element, { role: "option", title: [label, times, ...reasons].join("\n") });
    element.ariaLabel = element.title;
    if ((end - start) * this.track.scale < NARROW) return element;
    const stretch = (className: string, phase: Phase) =>
      placed(make("i", className), phase.start - start, phase.end - start);
    element.append(
      ...phases.map((phase) => stretch(phase.name, phase)),
      make("span", "", reasons.length ? `✕ ${label}` : label),
    );
    for (const phase of phases.filter((it) => it.element !== null)) {
      const edge = Object.assign(stretch(`edge ${phase.name}-edge`, phase), {
        title: `Drag to change ${phase.attribute}`,
      });
      this.edges.set(element.appendChild(edge), phase);
    }
    return element;
  }

  private markChosen(): void {
    this.element.removeAttribute("aria-activedescendant");
    for (const [i, [element, block]] of [...this.drawn].entries()) {
      const chosen = block === this.selection.block.value;
      Object.assign(element, { id: `block-${i}`, ariaSelected: `${chosen}` });
      if (chosen) this.element.setAttribute("aria-activedescendant", element.id);
    }
  }

  private onPress(event: PointerEvent): void {
    const target = event.target as Element;
    const [block, phase] = [this.drawn.get(target.closest(".block")!), this.edges.get(target)];
    if (!block || event.button !== 0) return;
    if (phase) this.drag(event, block, phase);
    else this.selection.choose(block);
  }

  private drag(press: PointerEvent, block: Block, phase: Phase): void {
    let seconds = phase.seconds;
    this.track.drag(press, {
      move: (gone) => {
        seconds = tidy(phase.seconds + gone);
        return [phase.end + seconds - phase.seconds, `${seconds.toFixed(2)} s`];
      },
      drop: (moved) => {
        this.selection.choose(block);
        if (moved) this.retiming.set(phase, seconds);
      },
    });
  }

  private onKey(event: KeyboardEvent): void {
    const [blocks, chosen] = [this.task.checks.blocks.value, this.selection.block.value];
    const way = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!way || !blocks.length || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (event.shiftKey && chosen && Number.isFinite(way)) {
      const phase = chosen.phases[1] ?? chosen.phases[0];
      this.retiming.set(phase, this.retiming.secondsOf(phase) + way * NUDGE);
    } else this.selection.choose(blocks[Math.min(Math.max(blocks.indexOf(chosen!) + way, 0), blocks.length - 1)]);
  }
}
