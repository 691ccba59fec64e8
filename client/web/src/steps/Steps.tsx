// The list of steps. One is open for editing, and the rest are a line each.
import { batch } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Node } from "yaml";
import type { Catalog, Scope } from "../definition/catalog";
import { count, summary } from "../definition/describe";
import { editSteps } from "../definition/edits";
import { map } from "../definition/nodes";
import { contains, STEP_KINDS, type Step } from "../definition/outline";
import { columnsAfter, stages } from "../state/answers";
import { apply, marks, outline, select, selected } from "../state/draft";
import { resource } from "../state/source";
import { Icon, IconButton } from "../widgets/Icon";
import { Issues } from "../widgets/Issues";
import { Empty } from "../widgets/Panel";
import { type Option, Picker } from "../widgets/Picker";
import { KINDS } from "./kinds";
import { StepForm } from "./StepForm";

/** What the step at `index` may name. */
function scopeAt(catalog: Catalog, index: number): Scope {
  const { version } = outline.value;
  return {
    catalog,
    version: Number.isFinite(version) ? version : catalog.version,
    columns: columnsAfter(index),
  };
}

/** Changes the list, and opens the step at `next`. Focus follows once that is drawn. */
function rearrange(catalog: Catalog, next: number, change: (steps: Node[]) => void): void {
  (document.activeElement as HTMLElement | null)?.blur();
  batch(() => {
    apply(editSteps(catalog.version, resource.value, change));
    select(next);
  });
}

function newSteps(catalog: Catalog, index: number): Option[] {
  const scope = scopeAt(catalog, index);
  return STEP_KINDS.filter((kind) => KINDS[kind].sinceVersion <= scope.version).map((kind) => {
    const { label, description, firstBody } = KINDS[kind];
    const add = (steps: Node[]): void =>
      void steps.splice(index, 0, map([[kind, firstBody(scope)]], false));
    return { label, description, pick: () => rearrange(catalog, index, add) };
  });
}

function Card({ catalog, step }: { catalog: Catalog; step: Step }): VNode {
  const { index, kind, comment } = step;
  const last = outline.value.steps.length - 1;
  const isOpen = index === selected.value;
  const issues = marks.value.issues.filter(({ from }) => contains(step, from));
  const width = stages.answer.value?.columns[index + 1]?.length;
  const moveTo = (to: number): void => {
    if (to >= 0 && to <= last)
      rearrange(catalog, to, (steps) => steps.splice(to, 0, ...steps.splice(index, 1)));
  };
  const discard = (): void =>
    rearrange(catalog, Math.min(index, last - 1), (steps) => steps.splice(index, 1));
  const onKeyDown = (event: KeyboardEvent): void => {
    const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!move) return;
    event.preventDefault();
    if (event.altKey) moveTo(index + move);
    else document.getElementById(`step-${index + move}`)?.focus();
  };

  return (
    <li class={`step ${isOpen ? "open" : ""} ${issues.length ? "faulty" : ""}`}>
      <header>
        <button
          type="button"
          id={`step-${index}`}
          class="title"
          aria-expanded={isOpen}
          onClick={() => select(isOpen ? undefined : index)}
          onKeyDown={onKeyDown}
        >
          <span class="number">{index + 1}</span>
          <strong>{kind ? KINDS[kind].label : "Step"}</strong>
          <code>{summary(step, catalog)}</code>
          {!isOpen && width !== undefined && <small>{count(width, "column")}</small>}
        </button>
        {isOpen && (
          <>
            <Picker
              class="quiet"
              label="Insert a step above"
              options={() => newSteps(catalog, index)}
            >
              <Icon name="plus" />
            </Picker>
            <IconButton
              icon="up"
              label="Move up"
              disabled={!index}
              onClick={() => moveTo(index - 1)}
            />
            <IconButton
              icon="down"
              label="Move down"
              disabled={index === last}
              onClick={() => moveTo(index + 1)}
            />
            <IconButton icon="cross" label="Remove step" onClick={discard} />
          </>
        )}
      </header>
      {comment && <p class="comment">{comment}</p>}
      {isOpen ? (
        <StepForm scope={scopeAt(catalog, index)} step={step} issues={issues} />
      ) : (
        <Issues marks={issues} />
      )}
    </li>
  );
}

export function Steps({ catalog }: { catalog: Catalog }): VNode {
  const shape = outline.value;
  const root = useRef<HTMLDivElement>(null);
  const drawn = useRef(shape);

  // A change can remove the control that made it, which would leave the keyboard nowhere.
  useLayoutEffect(() => {
    if (drawn.current !== shape && document.activeElement === document.body)
      root.current
        ?.querySelector<HTMLElement>(".open .title, .add-step")
        ?.focus({ preventScroll: true });
    drawn.current = shape;
  }, [shape]);

  const open = selected.value;
  useLayoutEffect(() => {
    document.getElementById(`step-${open}`)?.closest("li")?.scrollIntoView({ block: "nearest" });
  }, [open]);

  if (shape.obstacle) return <Empty title="Mend this in the YAML tab">{shape.obstacle}</Empty>;
  return (
    <div class="steps" ref={root}>
      <ol>
        {shape.steps.map((step) => (
          <Card key={step.index} catalog={catalog} step={step} />
        ))}
      </ol>
      {!shape.steps.length && (
        <Empty title={`No steps for ${resource.value} yet`}>
          Add one here, or type in the YAML tab.
        </Empty>
      )}
      <Picker
        class="add-step"
        label="Add step"
        options={() => newSteps(catalog, shape.steps.length)}
      >
        <Icon name="plus" />
        Add step
      </Picker>
    </div>
  );
}
