// The changes that one click can make to clear an issue.

import { conversions } from "../definition/catalog";
import { formula } from "../definition/describe";
import { replace } from "../definition/edits";
import { callAt, contains } from "../definition/outline";
import { stageAfter } from "./answers";
import { apply, dispatch, ONE_UNDO, outline, text, typeOf } from "./draft";
import type { IssueMark } from "./marks";
import { catalog } from "./source";

const MAX_FIXES = 3;

export interface Fix {
  label: string;
  run: () => void;
}

/** The daemon sends no edit here, since only the author knows which date's rate applies. */
function currencyFixes(mark: IssueMark): Fix[] {
  const { steps, version } = outline.value;
  const step = steps.find((each) => contains(each, mark.from));
  const known = catalog.answer.value;
  if (!step || !known || mark.isStale) return [];
  const amounts = (callAt(step, mark.from)?.args ?? []).flatMap((expr) => {
    const currency = typeOf(expr)?.meaning?.currency;
    return currency ? [{ expr, currency }] : [];
  });
  const wanted = amounts[0]?.currency;
  const stray = amounts.find(({ currency }) => currency !== wanted);
  if (!wanted || !stray) return [];
  const scope = { catalog: known, version, columns: stageAfter(step.index).columns };
  return conversions(scope, stray.currency, wanted)
    .slice(0, MAX_FIXES)
    .map(({ date, wrap }) => ({
      label: `Convert ${formula(stray.expr, known)} to ${wanted} as of ${date}`,
      run: () => apply(replace(stray.expr.path, wrap)),
    }));
}

export function fixesOf(mark: IssueMark): Fix[] {
  const { edit, issue } = mark;
  if (!edit) return issue.code === "CurrencyMismatch" ? currencyFixes(mark) : [];
  const old = text.value.slice(edit.from, edit.to);
  return [
    {
      label: edit.insert.trim() ? `Change ${old} to ${edit.insert}` : "Replace with a space",
      run: () => dispatch({ changes: edit, annotations: ONE_UNDO }),
    },
  ];
}
