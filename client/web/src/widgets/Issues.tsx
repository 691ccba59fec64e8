// Issues, each with its reasons and its fixes.
import type { VNode } from "preact";
import { state } from "../state/draft";
import { fixesOf } from "../state/fixes";
import type { IssueMark } from "../state/marks";

const MAX_SHOWN = 50;

interface Props {
  marks: IssueMark[];
  /** Goes to a place in the text. With this, each issue shows its line. */
  reveal?: (at: number) => void;
}

export function Issues({ marks, reveal }: Props): VNode | null {
  if (!marks.length) return null;
  const link = (at: number): VNode | undefined =>
    reveal && (
      <button type="button" class="link" onClick={() => reveal(at)}>
        Line {state.peek().doc.lineAt(at).number}
      </button>
    );
  return (
    <ul class="issues">
      {marks.slice(0, MAX_SHOWN).map((mark, index) => {
        const { code, message, detail, fix, related } = mark.issue;
        return (
          <li key={index}>
            <p>
              <strong>{message}</strong> <code>{code}</code> {link(mark.from)}
            </p>
            {(detail || fix) && <p>{`${detail} ${fix}`}</p>}
            {mark.related && (
              <p>
                {related?.message} {link(mark.related.from)}
              </p>
            )}
            {fixesOf(mark).map(({ label, run }) => (
              <button key={label} type="button" class="fix" onClick={run}>
                {label}
              </button>
            ))}
          </li>
        );
      })}
      {marks.length > MAX_SHOWN && <li>And {marks.length - MAX_SHOWN} more.</li>}
    </ul>
  );
}
