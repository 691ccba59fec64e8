// Completion of columns, as they stand at the step in hand, and of functions and kinds of step.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { Document } from "yaml";
import { functionsGiving } from "../definition/catalog";
import { typeAndMeaning } from "../definition/describe";
import { text } from "../definition/nodes";
import { print, STEP_KINDS } from "../definition/outline";
import { columnsAfter } from "../state/answers";
import { outline } from "../state/draft";
import { catalog } from "../state/source";
import { KINDS } from "../steps/kinds";

const WORD = /[\p{L}\p{N}_]*$/u;
const BEFORE_COLUMN = /\b(col(umn)?:\s+|drop:\s*\[([^\]]*,)?\s*|(rename|declare):\s*\{\s*)$/;

const key = (label: string, info: string, detail?: string): Completion => ({
  label,
  info,
  detail,
  apply: `${label}: `,
});

function candidates(before: string, at: number): Completion[] {
  const known = catalog.answer.value;
  const { steps, version } = outline.value;
  const columns = columnsAfter(steps.findLast(({ from }) => from <= at)?.index ?? 0);
  if (BEFORE_COLUMN.test(before))
    return columns.map((column) => ({
      label: column.name,
      detail: typeAndMeaning(column),
      apply: print(new Document(text(column.name))).trimEnd(),
    }));
  if (/^\s*- $/.test(before)) return STEP_KINDS.map((kind) => key(kind, KINDS[kind].description));
  if (!known || !/\{\s*$/.test(before)) return [];
  return [
    { ...key("col", "A column."), boost: 1 },
    ...functionsGiving({ catalog: known, version, columns }, []).map((fn) =>
      key(fn.name, `${fn.description}\n${fn.example}`, fn.args.map(({ name }) => name).join(", ")),
    ),
  ];
}

export function complete({ state, pos, explicit }: CompletionContext): CompletionResult | null {
  const line = state.sliceDoc(state.doc.lineAt(pos).from, pos);
  const before = line.replace(WORD, "");
  if (before === line && !explicit) return null;
  return { from: pos - (line.length - before.length), options: candidates(before, pos) };
}
