/** Where a place is in XML that may be half typed. It relies only on there being no "<" inside a tag. */

export interface Tag {
  name: string;
  attributes: Map<string, string>;
}

export interface Context {
  /** The elements round the place, from the root on. */
  ancestors: Tag[];
  /** The start tag that the place is in. */
  tag: Tag | null;
  at: "text" | "name" | "end" | "attribute" | "value";
  /** The attribute whose value it is in, and its quote. */
  attribute?: string;
  quote?: string;
  /** What has been typed of that name or value. */
  typed: string;
}

const MARKUP = /<!--[\s\S]*?(?:-->|$)|<[?!][^<>]*>?|<(\/?)([\w:.-]*)((?:[^<>"']|"[^<"]*"?|'[^<']*'?)*)(>?)/g;
const ATTRIBUTE = /([\w:.-]+)\s*=\s*(?:"([^"<]*)"|'([^'<]*)')/g;

/** Null in a comment or a declaration. */
export function contextAt(text: string, place: number): Context | null {
  const ancestors: Tag[] = [];
  for (const match of text.slice(0, place).matchAll(MARKUP)) {
    const [whole, closing, name, body, end] = match;
    const last = match.index + whole.length === place;
    if (name === undefined) {
      if (last && !whole.endsWith(whole.startsWith("<!--") ? "-->" : ">")) return null;
    } else if (last && !end) {
      if (closing) return { ancestors, tag: null, at: "end", typed: name };
      const [, , , all] = text.slice(match.index).matchAll(MARKUP).next().value!;
      return { ancestors, tag: tagOf(name, all), ...within(name, body) };
    } else if (closing) {
      const opened = ancestors.findLastIndex((tag) => tag.name === name);
      if (opened >= 0) ancestors.length = opened;
    } else if (end && !body.endsWith("/")) ancestors.push(tagOf(name, body));
  }
  return { ancestors, tag: null, at: "text", typed: "" };
}

function within(name: string, body: string): Omit<Context, "ancestors" | "tag"> {
  if (!body) return { at: "name", typed: name };
  const rest = body.replace(ATTRIBUTE, "");
  const value = /([\w:.-]+)\s*=\s*(["'])([\s\S]*)$/.exec(rest);
  if (value) return { at: "value", attribute: value[1], quote: value[2], typed: value[3] };
  return { at: "attribute", typed: /[\w:.-]*$/.exec(body)![0] };
}

function tagOf(name: string, body: string): Tag {
  return { name, attributes: new Map([...body.matchAll(ATTRIBUTE)].map((it) => [it[1], unescaped(it[2] ?? it[3])])) };
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", '"': "&quot;", "'": "&apos;", ">": "&gt;" };

export function escaped(value: string, quote: string): string {
  return value.replace(new RegExp(`[&<${quote}]`, "g"), (character) => ENTITIES[character]);
}

function unescaped(value: string): string {
  return value.replace(/&\w+;/g, (entity) => Object.keys(ENTITIES).find((it) => ENTITIES[it] === entity) ?? entity);
}
