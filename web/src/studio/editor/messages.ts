/** What is wrong with the text, or else which actions fail: on their lines, and in a list that jumps to them. */

import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorView } from "@codemirror/view";
import { make } from "../../dom";
import type { Problem } from "../api";
import { failures } from "../failures";
import type { Files, OpenFile } from "../files";
import type { Task } from "../task";
import { button } from "../widgets";

const MOST_LISTED = 100;

interface Message extends Problem {
  severity: Diagnostic["severity"];
}

export function messageList(task: Task): HTMLElement {
  const { files, checks } = task;
  const list = Object.assign(make("ul", "messages"), { ariaLabel: "Messages" });
  let listed = "";
  const show = () => {
    const messages = current(task);
    for (const file of files.opened.value) {
      const own = messages.filter((message) => message.file === file.name);
      const diagnostics = own.map(({ line, message, severity }) => ({ ...extent(file, line), message, severity }));
      file.editor.dispatch(setDiagnostics(file.editor.state, diagnostics));
    }
    if (listed === JSON.stringify(messages)) return; // or the focus would be lost
    listed = JSON.stringify(messages);
    list.replaceChildren(...messages.slice(0, MOST_LISTED).map((message) => row(message, files)));
  };
  for (const cause of [checks.problems, task.busy, task.motion]) cause.watch(show);
  return list;
}

function current({ checks, files, problems, motion, busy }: Task): Message[] {
  // The replay meets the same errors later, and a few of its own.
  const errors = checks.problems.value.length || busy.value ? checks.problems.value : problems.value;
  if (errors.length) return errors.map((problem) => ({ ...problem, severity: "error" }));
  const { doc } = files.find(files.task)!.editor.state;
  const failed = checks.blocks.value.flatMap((block) =>
    failures(block, motion.value).map((reason): Message => {
      const line = doc.lineAt(block.span[0]).number;
      return { file: files.task, line, message: `${block.label} fails for ${reason}`, severity: "warning" };
    }),
  );
  return [...new Map(failed.map((it) => [`${it.line} ${it.message}`, it])).values()];
}

function row({ file, line, message, severity }: Message, files: Files): HTMLElement {
  if (!file) return make("li", severity, make("p", "", message));
  const jump = button("", async () => {
    const opened = await files.open(file);
    files.shown.value = opened;
    const { from } = extent(opened, line);
    const effects = EditorView.scrollIntoView(from, { y: "center" });
    opened.editor.dispatch({ selection: { anchor: from }, effects, userEvent: "select" });
    opened.editor.focus();
  });
  jump.append(make("span", "quiet", `${file.split("/").at(-1)}:${line}`), " ", message);
  return make("li", severity, jump);
}

/** Of a line, without its indentation. */
function extent({ editor }: OpenFile, number = 1): { from: number; to: number } {
  const { from, to, text } = editor.state.doc.line(Math.min(number, editor.state.doc.lines));
  return { from: from + Math.max(text.search(/\S/), 0), to };
}
