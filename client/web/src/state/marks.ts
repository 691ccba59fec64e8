// A report's issues and types at their places in the text, which follow edits until the next report.
import { type ChangeDesc, StateEffect, StateField } from "@codemirror/state";
import type { DocumentReport, Expression, Issue, Span } from "#generated/assay/v1/assay_pb";
import type { Range } from "../definition/outline";

export interface Change extends Range {
  insert: string;
  title?: string;
}

export interface IssueMark extends Range {
  issue: Issue;
  changes: Change[];
  related?: Range;
}

export interface TypeMark extends Range {
  type: Expression;
}

export interface Marks {
  issues: IssueMark[];
  types: TypeMark[];
}

/** Turns the daemon's offsets, in bytes of UTF-8, into JavaScript's. */
function locator(text: string): (span?: Span) => Range {
  const offsets = [0];
  for (const byte of new TextEncoder().encode(text)) {
    const units = byte >= 0xf0 ? 2 : byte >> 6 === 0b10 ? 0 : 1;
    offsets.push((offsets.at(-1) ?? 0) + units);
  }
  const at = (offset = 0): number => offsets[offset] ?? text.length;
  return (span) => ({ from: at(span?.start?.offset), to: at(span?.end?.offset) });
}

export function marksOf(text: string, report?: DocumentReport): Marks {
  const locate = locator(text);
  return {
    issues: (report?.issues ?? []).map((issue) => ({
      ...locate(issue.span),
      issue,
      changes: [{ edit: issue.edit, title: "" }, ...issue.choices].flatMap(({ edit, title }) =>
        edit ? [{ ...locate(edit.span), insert: edit.newText, title }] : [],
      ),
      related: issue.related && locate(issue.related.span),
    })),
    types: (report?.expressions ?? []).map((type) => ({ ...locate(type.span), type })),
  };
}

function follow({ issues, types }: Marks, changes: ChangeDesc): Marks {
  const move = <T extends Range>(range: T): T => ({
    ...range,
    from: changes.mapPos(range.from),
    to: changes.mapPos(range.to, 1),
  });
  const survives = ({ from, to }: Range): boolean => changes.touchesRange(from, to) !== "cover";
  const isUntouched = ({ from, to }: Range): boolean => !changes.touchesRange(from, to);
  return {
    issues: issues.filter(survives).map(({ related, ...mark }) => ({
      ...move(mark),
      // A change was worked out for the text that stood there.
      changes: [mark, ...mark.changes].every(isUntouched) ? mark.changes.map(move) : [],
      related: related && move(related),
    })),
    types: types.filter(survives).map(move),
  };
}

export const setMarks = StateEffect.define<Marks>();

export const marksField = StateField.define<Marks>({
  create: () => marksOf(""),
  update: (marks, { effects, docChanged, changes }) =>
    effects.find((effect) => effect.is(setMarks))?.value ??
    (docChanged ? follow(marks, changes) : marks),
});
