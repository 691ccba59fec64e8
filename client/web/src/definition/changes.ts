// What some steps do to the columns.
import type { Column } from "#generated/assay/v1/assay_pb";
import { expressionsOf, type Step, spelling } from "./outline";

export type Change = "new" | "changed" | "removed";

export function changesOf(steps: Step[], before: Column[], after: Column[]): Map<string, Change> {
  const old = new Set(before.map(({ name }) => name));
  const named = new Set(steps.flatMap(({ entries }) => entries.map(({ name }) => name)));
  const changes = new Map<string, Change>();
  for (const { name } of after) {
    if (!old.delete(name)) changes.set(name, "new");
    else if (named.has(name)) changes.set(name, "changed");
  }
  for (const name of old) changes.set(name, "removed");
  return changes;
}

/** The columns that the steps read or write. */
export function touchedBy(steps: Step[]): Set<string> {
  return new Set(
    steps.flatMap((step) => [
      ...step.entries.map(({ name }) => name),
      ...(step.kind === "rename" ? step.entries.map(({ value }) => spelling(value.node)) : []),
      ...expressionsOf(step).flatMap((expr) => (expr.kind === "column" ? [expr.name] : [])),
    ]),
  );
}
