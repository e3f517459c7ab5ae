// Everything that was dropped, with a way to take any of it back.
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { countOf } from "../components/count";
import { ShortList } from "../components/Scroll";
import { Disclosure } from "./results/Disclosure";
import { dropped, removeFiles } from "./state";

const listedPaths = 50;

function Paths(): JSX.Element {
  const wanted = useSignal("");
  const paths = dropped.value.map(({ path }) => path);
  const tops = new Set(paths.map((path) => path.replace(/\/.*/s, "/")));
  const found = wanted.value ? paths.filter((path) => path.includes(wanted.value)) : [...tops];
  return (
    <>
      <label class="inline-field">
        Find a file <input type="search" onInput={({ currentTarget }) => (wanted.value = currentTarget.value)} />
      </label>
      <ShortList label="Dropped files">
        {found.slice(0, listedPaths).map((path) => (
          <li key={path}>
            {path}{" "}
            <button class="link" aria-label={`Remove ${path}`} onClick={() => removeFiles(path)}>
              Remove
            </button>
          </li>
        ))}
        {found.length > listedPaths && <li class="muted">and {found.length - listedPaths} more</li>}
      </ShortList>
    </>
  );
}

export function DroppedFiles(): JSX.Element {
  return (
    <Disclosure summary={countOf(dropped.value.length, "dropped file")}>
      <Paths />
    </Disclosure>
  );
}
