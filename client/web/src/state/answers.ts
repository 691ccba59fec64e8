// What the daemon says about the draft, as it changes.
import { computed, effect, untracked } from "@preact/signals";
import type { Column, Step } from "#generated/assay/v1/assay_pb";
import { identity } from "../definition/edits";
import { upTo } from "../definition/outline";
import { assay, query } from "./api";
import { dispatch, isBlank, outline, selected, text } from "./draft";
import { marksOf, setMarks } from "./marks";
import { connection, place, resource } from "./source";
import { stored, storedChoice } from "./storage";

const CHECK_DELAY_MS = 80;
const DETAIL_DELAY_MS = 250; // Longer than the gap between two keystrokes.

export const resultPanel = storedChoice("result", "Rows", "SQL");
export const dialect = stored("dialect");

/** As bytes, so that a NUL is an issue at its place. */
const documentOf = (source: string) => ({ name: "draft", data: new TextEncoder().encode(source) });

export const check = query(() => {
  const [sourceConnectionId, source] = [connection.value, text.value];
  if (!sourceConnectionId || isBlank.value) return;
  return {
    about: sourceConnectionId,
    async ask(options) {
      const request = { sourceConnectionId, documents: [documentOf(source)], withSteps: true };
      const { documents, warnings } = await assay.check(request, options);
      return { marks: marksOf(source, documents[0]), warnings };
    },
  };
}, CHECK_DELAY_MS);

effect(() => {
  const marks = check.answer.value?.marks ?? marksOf("");
  untracked(() => dispatch({ effects: setMarks.of(marks) }));
});

/** The columns after each step that the daemon reports on. */
function replay(reported: Step[]): Column[][] {
  const slots: (Column | undefined)[] = [];
  return reported.map(({ changes }) => {
    for (const { slot, column } of changes) slots[slot] = column;
    return slots.filter((column) => column !== undefined);
  });
}

/** The source's columns, then those after each step. */
export const stages = query(() => {
  const request = { sourceConnectionId: connection.value, resource: resource.value };
  const source = text.value;
  if (!place.value) return;
  return {
    about: place.value,
    async ask(options) {
      const { steps } = outline.value;
      const [listed, checked] = await Promise.all([
        assay.listResources({ ...request, resources: [request.resource] }, options),
        steps.length
          ? assay.check({ ...request, documents: [documentOf(source)], withSteps: true }, options)
          : undefined,
      ]);
      const report = checked?.documents[0];
      return {
        steps,
        columns: [listed.resources[0]?.columns ?? [], ...replay(report?.steps ?? []).slice(1)],
        isPartial: report?.outputs.length === 0,
        engine: listed.engine,
        warnings: listed.warnings,
      };
    },
  };
}, DETAIL_DELAY_MS);

/** The columns after `count` steps, or after as many as the daemon has seen. */
export function columnsAfter(count: number): Column[] {
  const known = stages.answer.value?.columns ?? [];
  return known[count] ?? known.at(-1) ?? [];
}

export const preview = query(() => {
  const request = { sourceConnectionId: connection.value, resource: resource.value };
  const [source, index] = [text.value, selected.value];
  if (!place.value || resultPanel.value !== "Rows") return;
  return {
    about: place.value,
    ask(options) {
      // Later steps are left out, so that an issue in one of them hides no rows.
      const { steps, obstacle } = outline.value;
      const step = steps[index ?? -1];
      const shown = step ? upTo(source, steps, step) : source;
      const document = documentOf(steps.length || obstacle ? shown : identity(request.resource));
      return assay.preview({ ...request, document, step: step ? step.index + 1 : 0 }, options);
    },
  };
}, DETAIL_DELAY_MS);

/** The one picked, or else the source's own. */
export const shownDialect = computed(
  () => dialect.value || stages.answer.value?.engine || "duckdb",
);

export const sql = query(() => {
  if (!place.value || resultPanel.value !== "SQL" || !outline.value.steps.length) return;
  const request = {
    sourceConnectionId: connection.value,
    resource: resource.value,
    dialect: shownDialect.value,
    documents: [documentOf(text.value)],
  };
  return {
    about: place.value + request.dialect,
    ask: (options) => assay.compile(request, options),
  };
}, DETAIL_DELAY_MS);
