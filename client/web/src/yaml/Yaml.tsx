// The draft in a code editor.
import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { nextDiagnostic } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { batch } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Range } from "../definition/outline";
import {
  commit,
  dispatch,
  marks,
  outline,
  select,
  selected,
  state,
  viewExtensions,
  watchTransactions,
} from "../state/draft";
import { fixesOf } from "../state/fixes";
import { resource, resources } from "../state/source";
import { TypeTag } from "../widgets/TypeTag";
import { annotations, typeAt } from "./annotations";
import { complete } from "./completion";
import { theme } from "./theme";

const FOLLOW_DELAY_MS = 150; // Moving through the steps should not redraw the panels for each.

/** Makes the first fix of an issue on the cursor's line. */
function fixHere(view: EditorView): boolean {
  const line = view.state.doc.lineAt(view.state.selection.main.head);
  const here = marks.value.issues.filter(({ from, to }) => from <= line.to && line.from <= to);
  here.flatMap(fixesOf)[0]?.run();
  return true;
}

/** Turns the panels to the resource and the step that the cursor is in. */
function followCursor(view: EditorView): void {
  const { head } = view.state.selection.main;
  const line = view.state.doc.lineAt(head);
  const indent = line.text.search(/[^\s-]|$/); // A step starts after its dash.
  const hasBegun = ({ from }: Range): boolean => from <= Math.max(head, line.from + indent);
  const name = outline.value.resources.findLast(hasBegun)?.name;
  batch(() => {
    if (name && resources.answer.value?.includes(name)) resource.value = name;
    select(outline.value.steps.findLast(hasBegun)?.index);
  });
}

const extensions: Extension = [
  yaml(),
  theme,
  annotations,
  lineNumbers(),
  highlightActiveLine(),
  highlightSpecialChars(),
  bracketMatching(),
  closeBrackets(),
  indentOnInput(),
  autocompletion({ override: [complete], icons: false }),
  keymap.of([
    { key: "Mod-.", run: fixHere },
    { key: "F8", run: nextDiagnostic },
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...historyKeymap,
    ...searchKeymap,
  ]),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": "Definition in YAML" }),
];

function mount(host: HTMLElement): () => void {
  const step = outline.value.steps[selected.value ?? -1];
  dispatch({
    effects: viewExtensions.reconfigure(extensions),
    selection: step && { anchor: step.from },
  });
  let timer: number | undefined;
  const view = new EditorView({
    state: state.value,
    // In a shadow root CodeMirror needs no <style> element, which the page's policy forbids.
    parent: host.attachShadow({ mode: "open", delegatesFocus: true }),
    scrollTo: EditorView.scrollIntoView(state.value.selection.main.head, { y: "center" }),
    dispatchTransactions: (transactions) => transactions.forEach(commit),
  });
  const unwatch = watchTransactions((transaction) => {
    if (transaction.startState !== view.state) return;
    view.update([transaction]);
    if (!transaction.selection) return;
    clearTimeout(timer);
    timer = setTimeout(() => followCursor(view), FOLLOW_DELAY_MS);
  });
  return () => {
    clearTimeout(timer);
    unwatch();
    view.destroy();
  };
}

function CursorType(): VNode {
  const mark = typeAt(state.value, state.value.selection.main.head);
  return (
    <footer>
      {mark ? <TypeTag type={mark.type} /> : "Ctrl+Space completes. Ctrl+. fixes the line's issue."}
    </footer>
  );
}

export function Yaml(): VNode {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => (host.current ? mount(host.current) : undefined), []);
  return (
    <div class="yaml">
      <div id="code" ref={host} />
      <CursorType />
    </div>
  );
}
