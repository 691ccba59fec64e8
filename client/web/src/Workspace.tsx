// The three panels: the definition, its columns, and its results.
import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import type { StateCommand } from "@codemirror/state";
import type { VNode } from "preact";
import { summary } from "./definition/describe";
import { contains } from "./definition/outline";
import { Columns } from "./panels/Columns";
import { Lineage } from "./panels/Lineage";
import { Rows } from "./panels/Rows";
import { Sql, SqlTools } from "./panels/Sql";
import { search } from "./panels/subject";
import { preview, resultPanel, sql, stages } from "./state/answers";
import { commit, dispatch, marks, outline, select, selected, state } from "./state/draft";
import { catalog, connection, resource } from "./state/source";
import { storedChoice } from "./state/storage";
import { Steps } from "./steps/Steps";
import { IconButton } from "./widgets/Icon";
import { Issues } from "./widgets/Issues";
import { Empty, Panel } from "./widgets/Panel";
import { type Option, Picker } from "./widgets/Picker";
import { Yaml } from "./yaml/Yaml";

const mode = storedChoice("mode", "Steps", "YAML");
const schemaPanel = storedChoice("schema", "Columns", "Lineage");

export function run(command: StateCommand): void {
  command({ state: state.value, dispatch: commit });
}

function reveal(at: number): void {
  mode.value = "YAML";
  requestAnimationFrame(() => {
    dispatch({ selection: { anchor: at }, scrollIntoView: true });
    document.getElementById("code")?.shadowRoot?.querySelector<HTMLElement>(".cm-content")?.focus();
  });
}

function History(): VNode {
  const now = state.value;
  return (
    <>
      <IconButton icon="undo" label="Undo" disabled={!undoDepth(now)} onClick={() => run(undo)} />
      <IconButton icon="redo" label="Redo" disabled={!redoDepth(now)} onClick={() => run(redo)} />
    </>
  );
}

/** Under the YAML, every issue. Under the steps, those that no step shows. */
function IssueList(): VNode {
  const steps = mode.value === "Steps" && !outline.value.obstacle ? outline.value.steps : [];
  const listed = marks.value.issues.filter(({ from }) => !steps.some((s) => contains(s, from)));
  return <Issues marks={listed} reveal={reveal} />;
}

function Definition(): VNode {
  const known = catalog.answer.value;
  return (
    <Panel name="Definition" tabs={["Steps", "YAML"]} current={mode} tools={<History />}>
      {mode.value === "YAML" ? (
        <Yaml key={connection.value} />
      ) : (
        known && resource.value && <Steps catalog={known} />
      )}
      <IssueList />
    </Panel>
  );
}

function stepOptions(): Option[] {
  const known = catalog.answer.value;
  return [
    { label: "After all steps", pick: () => select() },
    ...outline.value.steps.map((step) => ({
      label: `After step ${step.index + 1}`,
      tag: known && summary(step, known),
      pick: () => select(step.index),
    })),
  ];
}

function Schema(): VNode {
  const View = { Columns, Lineage }[schemaPanel.value];
  const tools = (
    <>
      <Picker
        label="Step to describe"
        value={
          selected.value === undefined ? "After all steps" : `After step ${selected.value + 1}`
        }
        options={stepOptions}
      />
      <input
        type="search"
        aria-label="Find a column"
        placeholder="Find a column"
        onInput={({ currentTarget }) => {
          search.value = currentTarget.value;
        }}
      />
    </>
  );
  return (
    <Panel
      name="Schema"
      tabs={["Columns", "Lineage"]}
      current={schemaPanel}
      tools={tools}
      isBusy={stages.isPending}
    >
      {stages.answer.value?.isPartial && (
        <p class="hint">What cannot be read in the definition is left out.</p>
      )}
      {stages.answer.value ? (
        <View />
      ) : (
        stages.failure.value && <Empty title="No columns to show" />
      )}
    </Panel>
  );
}

function Results(): VNode {
  const isSql = resultPanel.value === "SQL";
  const scope = selected.value === undefined ? "All steps" : `Step ${selected.value + 1}`;
  return (
    <Panel
      name="Results"
      tabs={["Rows", "SQL"]}
      current={resultPanel}
      tools={isSql ? <SqlTools /> : <span class="label">{scope}</span>}
      isBusy={(isSql ? sql : preview).isPending}
    >
      {isSql ? <Sql /> : <Rows />}
    </Panel>
  );
}

export function Workspace(): VNode {
  return (
    <main>
      <Definition />
      <Schema />
      <Results />
    </main>
  );
}
