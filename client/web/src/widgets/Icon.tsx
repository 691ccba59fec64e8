// Line icons, and buttons that show only one.
import type { VNode } from "preact";

const PATHS = {
  chevron: "m4 6 4 4 4-4",
  cross: "m4 4 8 8m0-8-8 8",
  down: "M8 3v10M4 9l4 4 4-4",
  plus: "M8 3v10M3 8h10",
  redo: "m10 3 3 3-3 3m3-3H6.5a3.5 3.5 0 0 0 0 7H9",
  theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12m2-11.5v11m2-9.8v8.6",
  undo: "M6 3 3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  up: "M8 13V3M4 7l4-4 4 4",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface Props {
  icon: IconName;
  label: string;
  disabled?: boolean;
  onClick: () => void;
}

export function IconButton({ icon, label, ...rest }: Props): VNode {
  return (
    <button type="button" class="quiet" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

export function AddButton({ label, onClick }: Pick<Props, "label" | "onClick">): VNode {
  return (
    <button type="button" class="quiet" onClick={onClick}>
      <Icon name="plus" />
      {label}
    </button>
  );
}
