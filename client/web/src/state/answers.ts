// What the daemon says about the draft, as it changes.
import { computed, effect, untracked } from "@preact/signals";
import type { Column } from "#generated/assay/v1/assay_pb";
import { identity } from "../definition/edits";
import { upTo } from "../definition/outline";
import { assay, query } from "./api";
import { dispatch, isBlank, outline, selected, text } from "./draft";
import { marksOf, setMarks } from "./marks";
import { connection, place, resource } from "./source";
import { stored, storedChoice } from "./storage";

const CHECK_DELAY_MS = 80;
const DETAIL_DELAY_MS = 250; // Longer than the gap between two keystrokes.
const STEPS_PER_CALL = 8; // So that decoding a reply does not hold up a keystroke.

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
      const request = { sourceConnectionId, documents: [documentOf(source)], withTypes: true };
      const { documents, warnings } = await assay.check(request, options);
      return { marks: marksOf(source, documents[0]), warnings };
    },
  };
}, CHECK_DELAY_MS);

effect(() => {
  const marks = check.answer.value?.marks ?? marksOf("");
  untracked(() => dispatch({ effects: setMarks.of(marks) }));
});

/** The source's columns, then those after each step. A step that cannot be read leaves a gap. */
export const stages = query(() => {
  const request = { sourceConnectionId: connection.value, resource: resource.value };
  const source = text.value;
  if (!place.value) return;
  return {
    about: place.value,
    async ask(options) {
      const listed = await assay.listResources(
        { ...request, resources: [request.resource] },
        options,
      );
      const columns: (Column[] | undefined)[] = [listed.resources[0]?.columns];
      const { steps } = outline.value;
      for (let first = 0; first < steps.length; first += STEPS_PER_CALL) {
        const documents = steps
          .slice(first, first + STEPS_PER_CALL)
          .map((step) => documentOf(upTo(source, steps, step)));
        const reply = await assay.check({ ...request, documents, withTypes: true }, options);
        columns.push(...reply.documents.map((report) => report.outputs[0]?.columns));
      }
      return { steps, columns, engine: listed.engine, warnings: listed.warnings };
    },
  };
}, DETAIL_DELAY_MS);

/** The columns after `count` steps, or after as many of them as can be read. */
export function stageAfter(count: number): { count: number; columns: Column[] } {
  const known = stages.answer.value?.columns ?? [];
  const last = known.findLastIndex((columns, index) => columns && index <= count);
  return { count: Math.max(last, 0), columns: known[last] ?? [] };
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
