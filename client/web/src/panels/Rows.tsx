// The first rows before and after the selected step.
import type { VNode } from "preact";
import type { Rows as Side } from "#generated/assay/v1/assay_pb";
import { isNumeric } from "../definition/catalog";
import { count, typeAndMeaning } from "../definition/describe";
import { preview } from "../state/answers";
import { Empty } from "../widgets/Panel";
import { Refusal } from "./Refusal";
import { isSought, subject, touchedFirst } from "./subject";
import { useFirst } from "./useFirst";

const FIRST_COLUMNS = 12;
const MAX_CELL_LENGTH = 500;

function Table({ title, side }: { title: string; side: Side }): VNode {
  const { changes } = subject.value;
  const columns = touchedFirst(side.columns.map((c, index) => ({ ...c, index })).filter(isSought));
  const [shown, more] = useFirst(columns, FIRST_COLUMNS);
  const lookOf = ({ name, logicalType }: (typeof shown)[number]): string => {
    const change = changes.get(name);
    const isMarked = (change === "removed") === (title === "Before"); // Each on the side that has it.
    return `${(isMarked && change) || ""} ${isNumeric(logicalType) ? "numeric" : ""}`;
  };
  const looks = shown.map(lookOf);

  return (
    <section aria-label={title}>
      <p class="caption">
        {title} <span>{count(side.rows.length, "row")}</span>
        {more}
      </p>
      <div class="scroll">
        <table>
          <thead>
            <tr>
              {shown.map((column, i) => (
                <th key={column.name} class={looks[i]} title={typeAndMeaning(column)}>
                  <bdi>{column.name}</bdi>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {side.rows.map(({ cells, isFilteredOut }, row) => (
              <tr
                key={row}
                class={isFilteredOut ? "dropped" : undefined}
                title={isFilteredOut ? "The filter drops this row" : undefined}
              >
                {shown.map(({ name, index }, i) => {
                  const { text = "", isNull } = cells[index] ?? {};
                  const cut = text.slice(0, MAX_CELL_LENGTH);
                  return (
                    <td key={name} class={looks[i]} title={cut}>
                      {isNull ? <i>null</i> : cut}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

export function Rows(): VNode | null {
  const [reply, failure] = [preview.answer.value, preview.failure.value];
  if (failure)
    return <Empty title="No rows to show">{failure.cause !== "daemon" && failure.message}</Empty>;
  if (!reply) return null;
  if (!reply.before || !reply.after)
    return <Refusal title="No rows until this is fixed" issues={reply.document?.issues} />;
  return (
    <div class="rows">
      <Table title="Before" side={reply.before} />
      <Table title="After" side={reply.after} />
      {reply.isTruncated && <p class="hint">Some rows are left out, because they are very long.</p>}
    </div>
  );
}
