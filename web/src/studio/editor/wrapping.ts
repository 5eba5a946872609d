/** Long lines wrap, and go on below their own indentation. */

import { RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

/** In characters: how much further in than its start a line goes on, and how far at most. */
const [HANGING, DEEPEST] = [4, 24];

function indents({ state: { doc }, viewport }: EditorView): DecorationSet {
  const builder = new RangeSetBuilder<Decoration>();
  for (let number = doc.lineAt(viewport.from).number; number <= doc.lineAt(viewport.to).number; number++) {
    const { from, text } = doc.line(number);
    const depth = Math.min(text.search(/[^ ]|$/) + HANGING, DEEPEST);
    builder.add(from, from, Decoration.line({ attributes: { style: `text-indent: ${depth}ch hanging` } }));
  }
  return builder.finish();
}

export const wrapping = [EditorView.lineWrapping, EditorView.decorations.of(indents)];
