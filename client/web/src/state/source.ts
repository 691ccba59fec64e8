// What the daemon offers, and which connection and resource are in hand.
import { computed, effect } from "@preact/signals";
import type { Catalog } from "../definition/catalog";
import { assay, ingestion, query } from "./api";
import { stored } from "./storage";

export const connection = stored("connection");
export const resource = stored("resource");

/** Changes when either of them does. Empty until both are known. */
export const place = computed(() =>
  connection.value && resource.value ? JSON.stringify([connection.value, resource.value]) : "",
);

export const catalog = query<Catalog>(() => ({
  about: "catalog",
  async ask(options) {
    const [described, listed] = await Promise.all([
      assay.describeCatalog({}, options),
      ingestion.listTransformFunctions({}, options),
    ]);
    const hints = new Map(listed.functions.map((hint) => [hint.name, hint]));
    return {
      version: listed.grammarVersion,
      functions: new Map(
        described.functions.map((f) => [f.name, { ...f, hints: hints.get(f.name) }]),
      ),
      canonicalFields: described.canonicalFields,
    };
  },
}));

export const connections = query(() => ({
  about: "connections",
  ask: async (options) => (await assay.listConnections({}, options)).connections,
}));

export const resources = query(() => {
  const sourceConnectionId = connection.value;
  if (!sourceConnectionId) return;
  return {
    about: sourceConnectionId,
    async ask(options) {
      const reply = await assay.listResources({ sourceConnectionId }, options);
      return reply.resources.map(({ name }) => name);
    },
  };
});

effect(() => {
  const ids = connections.answer.value?.map(({ id }) => id);
  if (ids && !ids.includes(connection.value)) connection.value = ids[0] ?? "";
});
