/** What an editor can do, and how it colours XML. Tab is left alone, so that it moves the focus on. */

import { defaultKeymap, historyKeymap } from "@codemirror/commands";
import { autoCloseTags, xmlLanguage } from "@codemirror/lang-xml";
import { HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { drawSelection, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Checks } from "../checks";
import type { OpenFile } from "../files";
import { completion } from "./completion";
import { wrapping } from "./wrapping";

const colours = HighlightStyle.define([
  { tag: tags.tagName, color: "#1f4f99", fontWeight: "600" },
  { tag: tags.attributeName, color: "#5b4a9e" },
  { tag: tags.attributeValue, color: "#17633c" },
  { tag: [tags.angleBracket, tags.definitionOperator, tags.processingInstruction], color: "var(--quiet)" },
  { tag: tags.comment, color: "var(--quiet)", fontStyle: "italic" },
]);

export function setup(file: OpenFile, checks: Checks): Extension {
  return [
    xmlLanguage,
    autoCloseTags,
    indentOnInput(),
    syntaxHighlighting(colours),
    lintGutter(),
    lineNumbers(),
    drawSelection(),
    search({ top: true }),
    completion(file, checks),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
    wrapping,
    EditorView.contentAttributes.of({ "aria-label": file.name }),
  ];
}
