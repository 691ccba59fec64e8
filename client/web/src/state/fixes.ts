// The changes that one click can make to clear an issue.
import { dispatch, ONE_UNDO, text } from "./draft";
import type { Change, IssueMark } from "./marks";

export interface Fix {
  label: string;
  run: () => void;
}

function labelOf({ title, from, to, insert }: Change): string {
  if (title) return title;
  return insert.trim()
    ? `Change ${text.value.slice(from, to)} to ${insert}`
    : "Replace with a space";
}

export function fixesOf({ changes }: IssueMark): Fix[] {
  return changes.map((change) => ({
    label: labelOf(change),
    run: () => dispatch({ changes: change, annotations: ONE_UNDO }),
  }));
}
