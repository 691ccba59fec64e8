// The pickers of the step that is open.
import type { VNode } from "preact";
import { firstCondition, type Scope } from "../definition/catalog";
import { append, type Edit, remove, renameKey, set } from "../definition/edits";
import { column, map, plain, text } from "../definition/nodes";
import { contains, type Entry, exprOf, field, type Step, spelling } from "../definition/outline";
import { apply, TYPING } from "../state/draft";
import type { IssueMark } from "../state/marks";
import { Field } from "../widgets/Field";
import { AddButton, Icon, IconButton } from "../widgets/Icon";
import { Issues } from "../widgets/Issues";
import { type Option, Picker } from "../widgets/Picker";
import { Declaration } from "./Declaration";
import { Expression } from "./Expression";
import { firstValue, freeName } from "./kinds";
import { columnOptions } from "./options";

interface Props {
  scope: Scope;
  step: Step;
}

const namesIn = (step: Step): string[] => step.entries.map(({ name }) => name);

/** The columns that the step could take as one more entry. */
function freeColumns({ scope, step }: Props, edit: (name: string) => Edit): Option[] {
  const taken = new Set(namesIn(step));
  const free = scope.columns.filter(
    ({ name, isPrimaryKey }) => !taken.has(name) && (step.kind === "declare" || !isPrimaryKey),
  );
  return columnOptions(free, (name) => apply(edit(name)));
}

function EntryForm({ scope, step, entry }: Props & { entry: Entry }): VNode {
  const { name, value } = entry;
  const remover = (
    <IconButton icon="cross" label={`Remove ${name}`} onClick={() => apply(remove(value.path))} />
  );
  const lacksName = (typed: string): string | false => !typed && "A column needs a name.";

  if (step.kind === "compute") {
    const target = (
      <>
        <Field
          label="Column name"
          value={name}
          objection={(typed) =>
            namesIn(step).includes(typed) ? "This step has that name already." : lacksName(typed)
          }
          onType={(typed) => apply(renameKey(value.path, typed), TYPING)}
        />
        <span class="label">=</span>
      </>
    );
    const slot = { scope, expr: exprOf(value), types: [], allowsLiteral: true };
    return <Expression {...slot} label={name} leading={target} trailing={remover} />;
  }

  const change = (to: string): Edit =>
    step.kind === "drop" ? set(value.path, text(to)) : renameKey(value.path, to);
  return (
    <div class="line">
      <Picker
        class="column"
        label="Column"
        value={name}
        options={() => freeColumns({ scope, step }, change)}
      />
      {step.kind === "rename" && (
        <>
          <span class="label">to</span>
          <Field
            label={`New name of ${name}`}
            value={spelling(value.node)}
            objection={lacksName}
            onType={(typed) => apply(set(value.path, text(typed)), TYPING)}
          />
        </>
      )}
      {step.kind === "declare" && <Declaration scope={scope} part={value} />}
      {remover}
    </div>
  );
}

function AddEntry({ scope, step }: Props): VNode {
  const { kind, body } = step;
  const add = (name: string): Edit => {
    if (kind === "drop") return append(body.path, text(name));
    if (kind === "rename") return append(body.path, text(freeName(scope, name)), name);
    return append(body.path, kind === "compute" ? column(name) : map([]), name);
  };
  const make = (name: string): Option => ({
    label: name,
    tag: "new",
    pick: () => apply(append(body.path, firstValue(scope), name)),
  });
  const options = (): Option[] => {
    const existing = freeColumns({ scope, step }, add);
    if (kind !== "compute") return existing;
    const overwriting = existing.map((option) => ({ ...option, group: "Overwrite" }));
    return [make(freeName(scope, "new_column", namesIn(step))), ...overwriting];
  };
  const custom = (typed: string): Option[] =>
    freeName(scope, typed, namesIn(step)) === typed ? [make(typed)] : [];
  return (
    <Picker
      class="quiet"
      label="Add column"
      options={options}
      custom={kind === "compute" ? custom : undefined}
    >
      <Icon name="plus" />
      Column
    </Picker>
  );
}

function ComputeExtras({ scope, step }: Props): VNode {
  const toggleNull = (): Edit => {
    const path = [...step.path, "allow_null"];
    if (step.allowsNull) return remove(path);
    return field(step, "allow_null")
      ? set(path, plain("true"))
      : append(step.path, plain("true"), "allow_null");
  };
  return (
    <>
      {!step.condition && (
        <AddButton
          label="Condition"
          onClick={() => apply(append(step.path, firstCondition(scope), "where"))}
        />
      )}
      {scope.version > 1 && (
        <label title="Otherwise a run stops at a value that cannot be parsed or converted.">
          <input type="checkbox" checked={step.allowsNull} onChange={() => apply(toggleNull())} />
          Unreadable values become null
        </label>
      )}
    </>
  );
}

export function StepForm({ scope, step, issues }: Props & { issues: IssueMark[] }): VNode {
  const { kind, entries, condition } = step;
  const elsewhere = issues.filter(({ from }) => !entries.some((entry) => contains(entry, from)));
  return (
    <div class="form">
      {!kind && <p class="hint">This step can be changed only in the YAML.</p>}
      {entries.map((entry, index) => (
        <div key={index} class="entry">
          <EntryForm scope={scope} step={step} entry={entry} />
          <Issues marks={issues.filter(({ from }) => contains(entry, from))} />
        </div>
      ))}
      {condition && (
        <Expression
          scope={scope}
          expr={condition}
          types={["bool"]}
          allowsLiteral
          label="Condition"
          leading={
            <span class="label">{kind === "filter" ? "Keep rows where" : "Only where"}</span>
          }
          trailing={
            kind !== "filter" && (
              <IconButton
                icon="cross"
                label="Remove the condition"
                onClick={() => apply(remove(condition.path))}
              />
            )
          }
        />
      )}
      <Issues marks={elsewhere} />
      {kind && kind !== "filter" && (
        <div class="line">
          <AddEntry scope={scope} step={step} />
          {kind === "compute" && <ComputeExtras scope={scope} step={step} />}
        </div>
      )}
    </div>
  );
}
