// The resource's SQL in one dialect.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { dialect, shownDialect, sql } from "../state/answers";
import { Empty } from "../widgets/Panel";
import { Refusal } from "./Refusal";

const DIALECTS = { duckdb: "DuckDB", postgres: "PostgreSQL", trino: "Trino" };

export function SqlTools(): VNode {
  const query = sql.answer.value?.queries[0]?.sql;
  const [copied, setCopied] = useState("");
  const copy = (text: string): Promise<void> =>
    navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <>
      <fieldset class="segments" aria-label="Dialect">
        {Object.entries(DIALECTS).map(([name, label]) => (
          <label key={name}>
            <input
              type="radio"
              name="dialect"
              class="unseen"
              checked={name === shownDialect.value}
              onChange={() => {
                dialect.value = name;
              }}
            />
            {label}
          </label>
        ))}
      </fieldset>
      {/* Off localhost, a page without TLS has no clipboard. */}
      {isSecureContext && (
        <button type="button" disabled={!query} onClick={() => query && copy(query)}>
          {query === copied ? "Copied" : "Copy"}
        </button>
      )}
    </>
  );
}

export function Sql(): VNode | null {
  const [reply, failure] = [sql.answer.value, sql.failure.value];
  if (failure)
    return <Empty title="No SQL to show">{failure.cause !== "daemon" && failure.message}</Empty>;
  if (!reply) return sql.isPending.value ? null : <Empty title="Add a step to see its SQL" />;
  const [query] = reply.queries;
  if (!query)
    return <Refusal title="No SQL until this is fixed" issues={reply.documents[0]?.issues} />;
  return <pre class="scroll sql">{query.sql}</pre>;
}
