/** Who plays the task: one body or several side by side, and a slider through the percentiles. */

import { make } from "../../dom";
import { call } from "../api";
import type { Task } from "../task";
import { ask, button, field, input, notify, select, tick } from "../widgets";
import { menu } from "./menu";

const USUAL = ["female", "male"].flatMap((sex) => ["05", "50", "95"].map((percent) => `${sex}-p${percent}`));
const PERCENTILE = /^(female|male)-p(\d+(?:\.\d+)?)$/i;
const MOST_COMPARED = 8;

export function bodyControls({ characters }: Task): Node[] {
  const [opener, panel] = menu("Bodies", async (close) => {
    const offered = await call<Record<"characters" | "rigs" | "tables", string[]>>("bodies");
    const names = new Set([...USUAL, ...offered.characters, ...offered.rigs, ...characters.value]);
    const rows = [...names].map((name) => {
      const only = () => {
        characters.value = [name];
        close();
      };
      const compare = tick("compare", characters.value.includes(name), (box) => {
        const others = characters.value.filter((it) => it !== name);
        if (box.checked) add(name);
        else if (others.length) characters.value = others;
        box.checked = characters.value.includes(name);
      });
      compare.firstElementChild!.ariaLabel = `Compare ${name}`;
      return make("div", "choice", button(name, only), compare);
    });
    return [...rows, ...offered.tables.map((table) => button(`Someone in ${table}…`, () => chooseFrom(table)))];
  });

  function add(name: string): void {
    if (characters.value.length < MOST_COMPARED) characters.value = [...new Set([...characters.value, name])];
    else notify(`Up to ${MOST_COMPARED} bodies can be compared.`);
  }

  async function chooseFrom(table: string): Promise<void> {
    const people = await call<[string, string, number][]>("people_in", { table });
    const person = select(
      people.map(([id, sex, stature]) => [`${table}#${id}`, `${id}: ${sex}, ${stature.toFixed(2)} m`]),
    );
    const choice = await ask(`Someone in ${table}`, [field("Person", person)], ["Play", "Compare", "Cancel"]);
    if (choice === "Play") characters.value = [person.value];
    if (choice === "Compare") add(person.value);
  }

  const slider = input({
    type: "range",
    min: "1",
    max: "99",
    ariaLabel: "Percentile of stature",
    title: "Percentile of stature",
  });
  slider.addEventListener("input", () => {
    const [first, ...others] = characters.value;
    characters.value = [`${first.match(PERCENTILE)![1]}-p${slider.value.padStart(2, "0")}`, ...others];
  });
  opener.classList.add("bodies");
  characters.watch(([first, ...others]) => {
    const percent = first.match(PERCENTILE)?.[2];
    opener.textContent = others.length ? `${first} +${others.length}` : `Body: ${first}`;
    [slider.value, slider.disabled] = [percent ?? "50", !percent];
  });
  return [opener, panel, slider];
}
