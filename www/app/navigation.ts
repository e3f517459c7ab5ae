import { signal } from "@preact/signals";

export const currentViewId = signal(location.hash.slice(1));

addEventListener("hashchange", () => (currentViewId.value = location.hash.slice(1)));

export function openView(id: string): void {
  currentViewId.value = id;
  location.hash = id;
}
