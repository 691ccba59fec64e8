// The bar along the top: where the data is, how the draft stands, and its file.
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { count } from "./definition/describe";
import { check } from "./state/answers";
import { mishap, startOver, text } from "./state/draft";
import { drafted, openConnection, openResource, openText } from "./state/navigation";
import { connection, connections, resource, resources } from "./state/source";
import { storedChoice } from "./state/storage";
import { Icon } from "./widgets/Icon";
import { Picker } from "./widgets/Picker";

const THEMES = ["System", "Light", "Dark"] as const;

const theme = storedChoice("theme", ...THEMES);
theme.subscribe((name) => document.documentElement.setAttribute("data-theme", name));

/** Of the file that was opened into this connection's draft. */
const fileName = signal("");
connection.subscribe(() => {
  fileName.value = "";
});

export function save(): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text.value], { type: "application/yaml" }));
  link.download = fileName.value || `${resource.value || "steps"}.yaml`;
  link.click();
  URL.revokeObjectURL(link.href);
}

async function open(input: HTMLInputElement): Promise<void> {
  const file = input.files?.[0];
  if (!file) return;
  try {
    openText(new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()));
    fileName.value = file.name.replace(/\.json$/, ".yaml");
  } catch {
    mishap.value = `${file.name} cannot be read as UTF-8 text.`;
  }
  input.value = ""; // Or the same file could not be opened again.
}

function Verdict(): VNode {
  const found = check.answer.value?.marks.issues.length;
  const [look, words] = check.failure.value
    ? ["", "Not checked"]
    : found === undefined
      ? ["", check.isPending.value ? "Checking" : ""]
      : found
        ? ["faulty", count(found, "issue")]
        : ["sound", "No issues"];
  return (
    <output class={`verdict ${look}`} aria-busy={check.isPending.value}>
      {words}
    </output>
  );
}

export function Header(): VNode {
  const chooser = useRef<HTMLInputElement>(null);
  const connectionOptions = () =>
    (connections.answer.value ?? []).map(({ id, kind }) => ({
      label: id,
      tag: kind,
      pick: () => openConnection(id),
    }));
  const resourceOptions = () =>
    [...new Set([...drafted(), ...(resources.answer.value ?? [])])].map((label) => ({
      label,
      tag: drafted().includes(label) ? "in this draft" : "",
      pick: () => openResource(label),
    }));
  const themeOptions = () =>
    THEMES.map((label) => ({
      label,
      tag: label === theme.value ? "in use" : "",
      pick() {
        theme.value = label;
      },
    }));
  const startNew = (): void => {
    fileName.value = "";
    startOver();
  };

  return (
    <header class="top">
      <h1>
        <img src="icon.svg" alt="" />
        Assay
      </h1>
      <Picker label="Connection" value={connection.value} options={connectionOptions} />
      <span class="label">/</span>
      <Picker label="Resource" value={resource.value} options={resourceOptions} />
      <Verdict />
      <div class="line">
        <button type="button" class="quiet" onClick={startNew}>
          New
        </button>
        <button type="button" class="quiet" onClick={() => chooser.current?.click()}>
          Open
        </button>
        <input
          ref={chooser}
          type="file"
          accept=".yaml,.yml,.json"
          hidden
          onChange={(event) => open(event.currentTarget)}
        />
        <button type="button" class="primary" onClick={save}>
          Save
        </button>
        <Picker class="quiet" label="Theme" options={themeOptions}>
          <Icon name="theme" />
        </Picker>
      </div>
    </header>
  );
}
