// The kinds of step, and what a new step or entry of each starts as.
import type { Node } from "yaml";
import { firstCondition, type Scope } from "../definition/catalog";
import { column, list, map, text } from "../definition/nodes";
import type { StepKind } from "../definition/outline";

interface Kind {
  label: string;
  description: string;
  sinceVersion: number;
  firstBody: (scope: Scope) => Node;
}

/** `stem`, numbered if a column or one of `taken` has that name. */
export function freeName({ columns }: Scope, stem: string, taken: string[] = []): string {
  const names = new Set([...taken, ...columns.map(({ name }) => name)]);
  let name = stem;
  for (let n = 2; names.has(name); n++) name = `${stem}_${n}`;
  return name;
}

export function firstValue({ columns: [first] }: Scope): Node {
  return first ? column(first.name) : text("");
}

export const KINDS: Record<StepKind, Kind> = {
  compute: {
    label: "Compute",
    description: "Make a column, or overwrite one.",
    sinceVersion: 1,
    firstBody: (scope) => map([[freeName(scope, "new_column"), firstValue(scope)]], false),
  },
  filter: {
    label: "Filter",
    description: "Keep the rows that meet a condition.",
    sinceVersion: 2,
    firstBody: firstCondition,
  },
  rename: {
    label: "Rename",
    description: "Give columns new names.",
    sinceVersion: 1,
    firstBody: () => map([]),
  },
  drop: {
    label: "Drop",
    description: "Remove columns.",
    sinceVersion: 1,
    firstBody: () => list([]),
  },
  declare: {
    label: "Declare",
    description: "Say what columns mean: currency, tax basis, unit or time zone.",
    sinceVersion: 2,
    firstBody: () => map([]),
  },
};
