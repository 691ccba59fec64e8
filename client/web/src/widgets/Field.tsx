// A text box that reports each keystroke, except while its text could not be written.
import type { VNode } from "preact";
import { useState } from "preact/hooks";

const MAX_WIDTH_CH = 40;

interface Props {
  label: string;
  value: string;
  isInvalid?: boolean;
  /** Why a text cannot be written, if it cannot. */
  objection?: (typed: string) => string | false;
  onType: (typed: string) => void;
}

export function Field({ label, value, isInvalid, objection, onType }: Props): VNode {
  const [held, hold] = useState<{ typed: string; why: string } | undefined>(undefined);
  const shown = held?.typed ?? value;
  return (
    <>
      <input
        class="field"
        aria-label={label}
        aria-invalid={isInvalid || !!held}
        size={Math.min(Math.max(shown.length + 1, 6), MAX_WIDTH_CH)}
        spellcheck={false}
        value={shown}
        onInput={({ currentTarget: { value: typed } }) => {
          const why = typed !== value && objection?.(typed);
          hold(why ? { typed, why } : undefined);
          if (!why) onType(typed);
        }}
        onBlur={() => hold(undefined)}
      />
      {held && <small role="alert">{held.why}</small>}
    </>
  );
}
