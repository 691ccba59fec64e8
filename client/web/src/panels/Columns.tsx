// The columns after the selected step, and what it did to them.
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { meaningName, typeName } from "../definition/describe";
import { isSought, subject } from "./subject";

export function Columns(): VNode {
  const { before, after, changes } = subject.value;
  const removed = before.filter(({ name }) => changes.get(name) === "removed");
  const box = useRef<HTMLDivElement>(null);
  const [firstChanged] = changes.keys();

  // In a wide table, what the step did would be far out of sight.
  useEffect(() => {
    const row = firstChanged && box.current?.querySelector(".change")?.closest("tr");
    if (row) box.current?.scrollTo({ top: row.offsetTop - box.current.clientHeight * 0.7 });
  }, [firstChanged]);

  return (
    <div class="scroll" ref={box}>
      <table class="columns">
        <thead>
          <tr>
            <th>Name</th>
            <th>Type</th>
            <th>Meaning</th>
          </tr>
        </thead>
        <tbody>
          {[...after, ...removed].filter(isSought).map((column) => {
            const { name, meaning } = column;
            const change = changes.get(name);
            return (
              <tr key={name} class={change}>
                <th scope="row">
                  <bdi>{name}</bdi>
                  {column.isPrimaryKey && <span class="badge">key</span>}
                  {change && <span class="badge change">{change}</span>}
                </th>
                <td class="type">
                  {typeName(column)}
                  {!column.isNullable && " not null"}
                </td>
                <td class="type">
                  {meaningName(meaning) && <span class="meaning">{meaningName(meaning)}</span>}{" "}
                  {meaning?.canonical}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
