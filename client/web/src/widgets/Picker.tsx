// A button that opens a list to search and pick from. The list exists only while it is open.
import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "./Icon";

const MAX_PER_GROUP = 60;
const GAP_PX = 4;

export interface Option {
  label: string;
  group?: string;
  /** Shown beside the label, and searched like it. */
  tag?: string;
  description?: string;
  pick: () => void;
}

interface Choices {
  label: string;
  options: () => Option[];
  /** Options made from what has been typed. */
  custom?: (typed: string) => Option[];
}

function search(options: Option[], typed: string): Option[] {
  const wanted = typed.toLowerCase();
  const names = ({ label, tag = "" }: Option): string[] => [label.toLowerCase(), tag.toLowerCase()];
  const found = options.filter((option) => names(option).some((name) => name.includes(wanted)));
  if (!typed) return found;
  const rank = (option: Option): number =>
    option.label === typed ? 0 : names(option).includes(wanted) ? 1 : 2;
  return found.sort((a, b) => rank(a) - rank(b));
}

/** Cuts each group short, so that a wide table's columns do not bury the functions. */
function capped(options: Option[]): Option[] {
  const sizes = new Map<string | undefined, number>();
  return options.filter(({ group }) => {
    const size = (sizes.get(group) ?? 0) + 1;
    sizes.set(group, size);
    return size <= MAX_PER_GROUP;
  });
}

function placeBeside(menu: HTMLElement, anchor: DOMRect): void {
  const [above, below] = [anchor.top, innerHeight - anchor.bottom];
  const isBelow = below >= Math.min(menu.offsetHeight + 2 * GAP_PX, above);
  Object.assign(menu.style, {
    left: `${Math.max(GAP_PX, Math.min(anchor.left, innerWidth - menu.offsetWidth - GAP_PX))}px`,
    top: isBelow ? `${anchor.bottom + GAP_PX}px` : "auto",
    bottom: isBelow ? "auto" : `${innerHeight - anchor.top + GAP_PX}px`,
    maxHeight: `min(24rem, ${(isBelow ? below : above) - 2 * GAP_PX}px)`,
  });
}

interface MenuProps extends Choices {
  anchor: HTMLElement;
  close: () => void;
}

function Menu({ label, options, custom, anchor, close }: MenuProps): VNode {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const [typed, setTyped] = useState("");
  const [active, setActive] = useState(0);
  const found = search(options(), typed);
  const made = (typed && custom?.(typed)) || [];
  // A number that is typed is more likely meant than a name that merely holds its digits.
  const all = /^[-\d]/.test(typed) ? [...made, ...found] : [...found, ...made];
  const shown = capped(all);

  useLayoutEffect(() => {
    if (!menu.current) return;
    menu.current.showPopover();
    placeBeside(menu.current, anchor.getBoundingClientRect());
    menu.current.querySelector("input")?.focus();
  }, [anchor]);
  useLayoutEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active]);

  const finish = (option?: Option): void => {
    anchor.focus();
    close();
    option?.pick();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const move = { ArrowDown: 1, ArrowUp: shown.length - 1 }[event.key];
    if (event.isComposing) return;
    if (move !== undefined) setActive((active + move) % shown.length || 0);
    else if (event.key === "Enter") finish(shown[active]);
    else if (event.key === "Escape" || event.key === "Tab") finish();
    else return;
    event.preventDefault();
  };

  return (
    <div ref={menu} class="menu" popover="manual">
      <input
        role="combobox"
        aria-label={label}
        aria-expanded="true"
        aria-controls={id}
        aria-activedescendant={`${id}-${active}`}
        placeholder={custom ? "Search, or type a value" : "Search"}
        spellcheck={false}
        value={typed}
        onInput={(event) => {
          setTyped(event.currentTarget.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
        onBlur={({ relatedTarget }) => relatedTarget === anchor || close()}
      />
      {/* Focus stays in the search box, which handles the keys. */}
      <div id={id} role="listbox" tabIndex={-1} onMouseDown={(event) => event.preventDefault()}>
        {shown.map((option, index) => (
          <>
            {option.group !== shown[index - 1]?.group && <p class="caption">{option.group}</p>}
            <button
              type="button"
              role="option"
              id={`${id}-${index}`}
              tabIndex={-1}
              aria-selected={index === active}
              onClick={() => finish(option)}
            >
              <bdi>{option.label}</bdi>
              <code>{option.tag}</code>
              {option.description && <small>{option.description}</small>}
            </button>
          </>
        ))}
        {!all.length && <p class="hint">Nothing fits.</p>}
        {all.length > shown.length && (
          <p class="hint">Search to reach {all.length - shown.length} more.</p>
        )}
      </div>
    </div>
  );
}

interface Props extends Choices {
  /** What is picked now. A picker that adds something has `children` instead. */
  value?: string;
  children?: ComponentChildren;
  class?: string;
  isInvalid?: boolean;
}

export function Picker({ value, children, isInvalid, class: look = "", ...choices }: Props): VNode {
  const [anchor, setAnchor] = useState<HTMLElement | undefined>(undefined);
  return (
    <>
      <button
        type="button"
        class={`picker ${look} ${isInvalid ? "invalid" : ""}`}
        title={choices.label}
        aria-label={value ? `${choices.label}: ${value}` : choices.label}
        aria-haspopup="listbox"
        aria-expanded={!!anchor}
        onClick={({ currentTarget }) => setAnchor(anchor ? undefined : currentTarget)}
      >
        {children ?? (
          <>
            <bdi>{value || "Choose"}</bdi>
            <Icon name="chevron" />
          </>
        )}
      </button>
      {anchor && <Menu {...choices} anchor={anchor} close={() => setAnchor(undefined)} />}
    </>
  );
}
