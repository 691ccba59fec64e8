// Moving between resources. A connection has one draft, which may name several of them.
import { batch, effect, untracked } from "@preact/signals";
import { isBlank, outline, select, startOver, write } from "./draft";
import { catalog, connection, resource, resources } from "./source";

export function openConnection(id: string): void {
  if (id === connection.value) return;
  batch(() => {
    connection.value = id;
    resource.value = "";
  });
}

export function openResource(name: string): void {
  batch(() => {
    const wasBlank = isBlank.value;
    resource.value = name;
    select();
    if (wasBlank) startOver();
  });
}

/** The resources that the draft names. */
export const drafted = (): string[] => outline.value.resources.map(({ name }) => name);

export function openText(text: string): void {
  batch(() => {
    write(text);
    if (!drafted().includes(resource.value)) openResource(drafted()[0] ?? resource.value);
  });
}

// Once a connection has been listed, settle on a resource.
effect(() => {
  const listed = resources.answer.value;
  if (!listed || !catalog.answer.value) return;
  untracked(() => {
    if (drafted().includes(resource.value)) return;
    const name = listed.includes(resource.value) ? resource.value : (drafted()[0] ?? listed[0]);
    if (name) openResource(name);
  });
});
