// Shows the first of many columns. Laying out all of a wide table would stall the keyboard.
import type { VNode } from "preact";
import { useState } from "preact/hooks";

/** The first items, and a button that shows more if there are any. */
export function useFirst<T>(items: T[], count: number): [T[], VNode | false] {
  const [limit, setLimit] = useState(count);
  const more = items.length > limit && (
    <button type="button" class="link" onClick={() => setLimit(2 * limit)}>
      More columns ({limit} of {items.length})
    </button>
  );
  return [items.slice(0, limit), more];
}
