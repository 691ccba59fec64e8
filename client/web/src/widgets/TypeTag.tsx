// A value's type, and its meaning if it has one.
import type { VNode } from "preact";
import type { Typed } from "../definition/catalog";
import { meaningName, typeName } from "../definition/describe";

export function TypeTag({ type }: { type?: Typed }): VNode {
  const meaning = meaningName(type?.meaning);
  return (
    <span class="type">
      {type && typeName(type)} {meaning && <span class="meaning">{meaning}</span>}
    </span>
  );
}
