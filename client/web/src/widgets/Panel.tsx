// A box with tabs along its top.
import type { ReadonlySignal, Signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";

interface Props<T extends string> {
  name: string;
  tabs: T[];
  current: Signal<T>;
  /** Shown beside the tabs. */
  tools?: ComponentChildren;
  isBusy?: ReadonlySignal<boolean>;
  children: ComponentChildren;
}

export function Panel<T extends string>(props: Props<T>): VNode {
  const { name, tabs, current } = props;
  const onKeyDown = (event: KeyboardEvent): void => {
    const move = { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[event.key];
    const next = move && tabs[(tabs.indexOf(current.value) + move) % tabs.length];
    if (!next) return;
    current.value = next;
    document.getElementById(`tab-${next}`)?.focus();
  };
  return (
    <section class="panel" id={name.toLowerCase()} aria-label={name}>
      <header>
        <div role="tablist" aria-label={name} onKeyDown={onKeyDown}>
          {tabs.map((tab) => (
            <button
              key={tab}
              type="button"
              role="tab"
              id={`tab-${tab}`}
              aria-selected={tab === current.value}
              tabIndex={tab === current.value ? 0 : -1}
              onClick={() => {
                current.value = tab;
              }}
            >
              {tab}
            </button>
          ))}
        </div>
        {props.tools}
      </header>
      <div role="tabpanel" aria-labelledby={`tab-${current.value}`} aria-busy={props.isBusy}>
        {props.children}
      </div>
    </section>
  );
}

/** What a panel says when it has nothing to show. */
export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}
