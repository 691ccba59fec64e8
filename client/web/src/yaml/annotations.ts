// Issues and types, drawn in the code editor.
import { type Diagnostic, linter, lintGutter } from "@codemirror/lint";
import type { EditorState, Extension } from "@codemirror/state";
import { Decoration, EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";
import { typeAndMeaning } from "../definition/describe";
import { fixesOf } from "../state/fixes";
import { marksField, type TypeMark } from "../state/marks";

/** The innermost expression that holds a position. */
export function typeAt(state: EditorState, at: number): TypeMark | undefined {
  // A report lists the arguments of a call before the call.
  return state.field(marksField).types.find(({ from, to }) => from <= at && at <= to);
}

function diagnostics({ state }: EditorView): Diagnostic[] {
  return state.field(marksField).issues.map((mark) => ({
    from: mark.from,
    to: mark.to,
    severity: "error",
    source: mark.issue.code,
    message: [mark.issue.message, mark.issue.detail, mark.issue.fix].filter(Boolean).join("\n"),
    actions: fixesOf(mark).map(({ label, run }) => ({ name: label, apply: run })),
  }));
}

function tooltip({ state }: EditorView, at: number): Tooltip | null {
  const mark = typeAt(state, at);
  if (!mark) return null;
  const dom = document.createElement("output");
  dom.className = "type";
  dom.textContent = typeAndMeaning(mark.type);
  return { pos: mark.from, end: mark.to, above: true, create: () => ({ dom }) };
}

/** Gives each line the type of the outermost expression that starts on it. The theme draws it. */
const lineTypes = EditorView.decorations.compute([marksField], (state) => {
  const outermost = new Map<number, TypeMark>();
  for (const mark of state.field(marksField).types) {
    const line = state.doc.lineAt(mark.from).from;
    if (mark.from <= (outermost.get(line)?.from ?? mark.from)) outermost.set(line, mark);
  }
  const ranges = [...outermost].map(([line, { type }]) =>
    Decoration.line({ attributes: { "data-type": typeAndMeaning(type) } }).range(line),
  );
  return Decoration.set(ranges, true);
});

export const annotations: Extension = [
  linter(diagnostics, {
    delay: 0,
    needsRefresh: ({ startState, state }) =>
      startState.field(marksField) !== state.field(marksField),
  }),
  lintGutter(),
  hoverTooltip(tooltip, { hideOnChange: true }),
  lineTypes,
];
