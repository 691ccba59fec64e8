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

/** The first resource that the draft names and the connection has. */
function namedResource(): string | undefined {
  return outline.value.resources.find(({ name }) => resources.answer.value?.includes(name))?.name;
}

export function openText(text: string): void {
  batch(() => {
    write(text);
    openResource(namedResource() ?? resource.value);
  });
}

effect(() => {
  const names = resources.answer.value;
  if (!names?.[0] || !catalog.answer.value) return;
  untracked(() => {
    const isNamed = outline.value.resources.some(({ name }) => name === resource.value);
    if (!names.includes(resource.value) && !isNamed)
      openResource(namedResource() ?? names[0] ?? "");
    else if (isBlank.value) startOver();
  });
});
