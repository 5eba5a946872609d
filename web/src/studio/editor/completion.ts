/** Completes elements, attributes and values, from the schemas and the scene. */

import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  hasNextSnippetField,
  nextSnippetField,
  snippet,
  startCompletion,
} from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { call, Offline } from "../api";
import type { Checks } from "../checks";
import type { OpenFile } from "../files";
import { type Context, contextAt, escaped } from "./context";
import { namesFor } from "./names";

/** See actioncap/xmlio/vocabulary.py. */
interface Declared {
  children: Record<string, string>;
  attributes: Record<string, { meaning: string; required: boolean; choices: string[] }>;
}
type Schema = Record<string, Declared | undefined>;

const ROOTS = { Actions: "A task.", Scene: "A workplace.", AnnotatedObject: "A type of object, in an .xso file." };
const NAME = /^[\w:.-]*$/;
let schemas: Record<string, Schema | undefined> | undefined;

export function completion(file: OpenFile, checks: Checks): Extension {
  const source = (asked: CompletionContext) =>
    complete(asked, file, checks).catch((error) => (error instanceof Offline ? null : Promise.reject(error)));
  return autocompletion({ override: [source], icons: false, activateOnCompletion: ({ type }) => type === "opening" });
}

async function complete(asked: CompletionContext, file: OpenFile, checks: Checks): Promise<CompletionResult | null> {
  const text = asked.state.doc.toString();
  const context = contextAt(text, asked.pos);
  if (!context || asked.state.readOnly) return null;
  schemas ??= await call<NonNullable<typeof schemas>>("schemas");
  const { ancestors, tag, typed } = context;
  const [from, after] = [asked.pos - typed.length, text.slice(asked.pos, asked.pos + 500)];
  const schema = schemas[(ancestors[0] ?? tag)?.name];
  const declared = schema?.[tag?.name ?? ""];
  const result = (options: Completion[], rest = /^[\w:.-]*/, validFor = NAME) => {
    const apply = (option: Completion) => overwriting(option, rest);
    return { from, validFor, options: options.map((option) => ({ ...option, apply: apply(option) })) };
  };
  switch (context.at) {
    case "text":
      return asked.explicit ? result(elements(context, "<", true), /^/) : null;
    case "name":
      return result(elements(context, "", !/^[\w:.-]*(\s+[\w:.-]+\s*=|\s*\/?>)/.test(after)));
    case "end":
      return result(
        ancestors.slice(-1).map(({ name }) => ({ label: name, apply: `${name}>` })),
        /^[\w:.-]*>?/,
      );
    case "attribute":
      return /\s/.test(text[from - 1]) ? result(attributes(context, declared, /^[\w:.-]*\s*=/.test(after))) : null;
    case "value": {
      const quote = context.quote!;
      const choices = declared?.attributes[context.attribute!]?.choices ?? [];
      const names = choices.length
        ? choices.map((label) => ({ label }))
        : await namesFor(context, file, checks.targets);
      const options = names.map((name) => ({ ...name, apply: escaped(name.label, quote) + quote }));
      return result(options, new RegExp(`^(?:[^<>=\\n${quote}]*${quote})?`), /^[^"']*$/);
    }
  }
}

/** The option's text or snippet replaces the rest of the name or value too. */
function overwriting({ apply, label, type }: Completion, rest: RegExp): Completion["apply"] {
  const insert = (apply as string | undefined) ?? label;
  return (view, completion, from, to) => {
    const end = to + rest.exec(view.state.sliceDoc(to, to + 500))![0].length;
    if (type === "opening") return snippet(insert)(view, completion, from, end);
    // The closing quote stays, or the snippet that this value is a field of would end.
    const field = hasNextSnippetField(view.state) && end > to && /["']$/.test(insert);
    const change = field ? { from, to: end - 1, insert: insert.slice(0, -1) } : { from, to: end, insert };
    view.dispatch({ changes: change, selection: { anchor: from + change.insert.length }, userEvent: "input.complete" });
    if (field && nextSnippetField(view)) startCompletion(view);
  };
}

/** With the attributes that they need, if `whole`. */
function elements({ ancestors }: Context, opening: string, whole: boolean): Completion[] {
  const parent = ancestors.at(-1);
  const children = parent ? (schemas![ancestors[0].name]?.[parent.name]?.children ?? {}) : ROOTS;
  return Object.entries(children).map(([label, info]) => {
    if (!whole) return { label, info };
    const declared = schemas![ancestors[0]?.name ?? label]![label]!;
    const needed = Object.keys(declared.attributes).filter((name) => declared.attributes[name].required);
    const holds =
      Object.keys(declared.children).length > 0 && needed.every((name) => name === "count" || label === "Actuator");
    const tag = opening + label + needed.map((name) => ` ${name}="#{}"`).join("");
    return { label, info, type: "opening", apply: holds ? `${tag}>\n\t#{}\n</${label}>` : `${tag}/>` };
  });
}

function attributes({ tag }: Context, declared: Declared | undefined, valued: boolean): Completion[] {
  const open = Object.entries(declared?.attributes ?? {}).filter(([name]) => !tag!.attributes.has(name));
  return open.map(([label, { meaning, required }]) => ({
    label,
    info: meaning,
    ...(required && { detail: "required", boost: 1 }),
    ...(!valued && { type: "opening", apply: `${label}="#{}"` }),
  }));
}
