// What survives a reload. A browser may forbid storage or run out of it, and the page carries on.
import { type Signal, signal } from "@preact/signals";

type Area = "localStorage" | "sessionStorage";

export const storageKey = (name: string): string => `assay.${name}`;

export function recall(name: string, area: Area = "localStorage"): string {
  try {
    return window[area].getItem(storageKey(name)) ?? "";
  } catch {
    return "";
  }
}

/** False if the browser refused. */
export function remember(name: string, value: string, area: Area = "localStorage"): boolean {
  try {
    window[area].setItem(storageKey(name), value);
    return true;
  } catch {
    return false;
  }
}

/** A signal that starts as it was left. */
export function stored(name: string, area?: Area): Signal<string> {
  const value = signal(recall(name, area));
  value.subscribe((now) => remember(name, now, area));
  return value;
}

/** One of `choices`: the one last picked, or else the first. */
export function storedChoice<T extends string>(name: string, ...choices: [T, ...T[]]): Signal<T> {
  const value = stored(name);
  value.value = choices.find((choice) => choice === value.value) ?? choices[0];
  return value as Signal<T>;
}
