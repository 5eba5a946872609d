/** A study's people as a table that sorts by any column. */

import { make } from "../../dom";
import { button } from "../widgets";

/** Named as the columns of people.csv. */
export interface Person {
  person: string;
  sex: string;
  stature_mm: number | null;
  ok: boolean;
  failed_index: number | null;
  failed_action: string;
  reason: string;
  error: string;
  miss_mm: number | null;
  reach_margin_mm: number | null;
  rula: number | null;
  reba: number | null;
}

const AT_A_TIME = 200;
const NATURAL = new Intl.Collator("en", { numeric: true });
const COLUMNS: Record<string, (it: Person) => string | number | null> = {
  Person: (it) => it.person,
  Sex: (it) => it.sex,
  Result: (it) => (it.ok ? "Can do it" : it.error ? `Not solved: ${it.error}` : `${it.failed_action}: ${it.reason}`),
  "Stature, mm": (it) => it.stature_mm,
  "Miss, mm": (it) => it.miss_mm,
  "Spare reach, mm": (it) => it.reach_margin_mm,
  RULA: (it) => it.rula,
  REBA: (it) => it.reba,
};

export function peopleTable(people: Person[], play: (person: Person) => void): HTMLElement {
  let [by, way, listed] = ["Result", 1, AT_A_TIME];
  const body = make("tbody", "");
  const more = button("Show more", () => {
    listed += AT_A_TIME;
    fill();
  });
  const heads = Object.keys(COLUMNS).map((title) => {
    const sort = button(title, () => {
      [by, way] = [title, by === title ? -way : 1];
      fill();
    });
    return Object.assign(make("th", "", sort), { scope: "col" });
  });

  function fill(): void {
    for (const head of heads) head.ariaSort = head.textContent !== by ? null : way > 0 ? "ascending" : "descending";
    const sorted = [...people].sort((a, b) => compare(a, b, by, way));
    body.replaceChildren(...sorted.slice(0, listed).map((person) => row(person, play)));
    more.hidden = listed >= people.length;
  }

  fill();
  return make("div", "people", make("table", "", make("thead", "", make("tr", "", ...heads)), body), more);
}

/** By result, the worst miss leads. Empty cells come last either way. */
function compare(a: Person, b: Person, by: string, way: number): number {
  if (by === "Result") return way * (+a.ok - +b.ok || (b.miss_mm ?? 0) - (a.miss_mm ?? 0));
  const [first, second] = [COLUMNS[by](a), COLUMNS[by](b)];
  if (first === null || second === null) return +(first === null) - +(second === null);
  return way * (typeof first === "number" ? first - +second : NATURAL.compare(first, `${second}`));
}

function row(person: Person, play: (person: Person) => void): HTMLElement {
  const [, ...values] = Object.values(COLUMNS).map((value) => value(person));
  const cells = values.map((it) => make("td", "", typeof it === "number" ? `${Math.round(it)}` : (it ?? "")));
  cells[1].classList.toggle("failed", !person.ok);
  // For the keyboard; its click reaches the row.
  const name = Object.assign(make("button", "", person.person), { ariaLabel: `Play ${person.person}` });
  const made = make("tr", "", make("td", "", name), ...cells);
  made.addEventListener("click", () => play(person));
  return made;
}
