// Every name that a shareable file will hold, for the user to see before it is saved.
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { KeptName, SharedName, SharedNames } from "segfair/internal";
import { Input } from "../../components/Input";
import { messageOf, Notice } from "../../components/Notice";
import { patientOptions } from "../../components/patients";
import { ProblemError } from "../../components/problem";
import { Select } from "../../components/Select";
import { Cancelled } from "../../worker/bridge";
import { analysisOptions, choose, problem, sharedNames, shown, study } from "./state";

type Keep = (name: string, shownAs: string) => void;

function NameToKeep({ shared, keep }: { shared: SharedName; keep: Keep }): JSX.Element {
  const { name, shown_as, is_numbered } = shared;
  return (
    <div class="row name-to-keep">
      <Input
        aria-label={`Name in the report for ${name}`}
        placeholder={shown_as}
        value={is_numbered ? "" : shown_as}
        onChange={(text) => keep(name, text)}
      />
      {shown_as !== name && (
        <button class="link" onClick={() => keep(name, name)}>
          Keep “{name}”
        </button>
      )}
    </div>
  );
}

function Names({ title, names, keep }: { title: JSX.Element | string; names: SharedName[]; keep: Keep }): JSX.Element {
  const plain = names.filter(({ needs_keeping }) => !needs_keeping);
  return (
    <>
      <dt>{title}</dt>
      <dd>
        {plain.map(({ shown_as }) => shown_as).join(", ")}
        {names.map((shared) => shared.needs_keeping && <NameToKeep key={shared.name} {...{ shared, keep }} />)}
      </dd>
    </>
  );
}

function AllNames({ names, keep }: { names: SharedNames; keep: Keep }): JSX.Element {
  const { methods, structures, attributes, covariates, withheld_attributes } = names;
  return (
    <>
      <dl class="shared-names" aria-label="Names in the file">
        <Names title="Methods" names={methods} keep={keep} />
        <Names title="Structures" names={structures} keep={keep} />
        {attributes.map(({ name, groups }, place) => (
          <Names
            key={place}
            title={name.needs_keeping ? <NameToKeep shared={name} keep={keep} /> : name.shown_as}
            names={groups}
            keep={keep}
          />
        ))}
        {covariates.length > 0 && <Names title="Held equal" names={covariates} keep={keep} />}
      </dl>
      <p class="note">
        A name that may come from a file, or that looks like an identifier, is numbered unless you keep it or type
        another.
        {withheld_attributes.length > 0 &&
          ` Left out because they identify patients: ${withheld_attributes.join(", ")}.`}
      </p>
    </>
  );
}

function PatientChoice({ isAsked }: { isAsked: boolean }): JSX.Element {
  const options = patientOptions(study.value?.attributes.map(({ name }) => name) ?? []);
  const { patient = "auto" } = analysisOptions.value;
  const isOpen = isAsked && patient === "auto";
  return (
    <Select
      label="Which cases come from one patient"
      value={patient === "auto" && !isOpen ? shown.value?.summary.overview.options.patient : patient}
      options={isOpen ? [["auto", "Choose…"], ...options] : options}
      onChange={(chosen) => choose({ patient: chosen })}
    />
  );
}

interface Props {
  keptNames: KeptName[];
  onKeep: (keptNames: KeptName[]) => void;
  onSave: () => void;
  onClose: () => void;
}

export function SharingDialog({ keptNames, onKeep, onSave, onClose }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const names = useSignal<SharedNames>();
  const failure = useSignal<unknown>();
  useEffect(() => dialog.current?.showModal(), []);
  useEffect(() => {
    const outdated = new AbortController();
    sharedNames(keptNames).then(
      (found) => outdated.signal.aborted || ([names.value, failure.value] = [found, undefined]),
      (thrown: unknown) =>
        outdated.signal.aborted || (failure.value = thrown instanceof Cancelled ? problem.peek() : thrown),
    );
    return () => outdated.abort();
  }, [keptNames, analysisOptions.value]);

  const isAsked = failure.value instanceof ProblemError && failure.value.problem.remedy?.kind === "patient";
  const keep: Keep = (name, shown_as) =>
    onKeep([...keptNames.filter((kept) => kept.name !== name), { name, shown_as }]);
  function save(): void {
    onSave();
    dialog.current?.close();
  }
  return (
    <dialog ref={dialog} class="sharing" aria-label="Before you share" onClose={onClose}>
      <h2>Before you share</h2>
      <p>The file has no case ids, and no mean of fewer than 5 patients. It holds these names and no others.</p>
      {Boolean(failure.value) && <Notice tone={isAsked ? "warning" : "error"}>{messageOf(failure.value)}.</Notice>}
      <PatientChoice isAsked={isAsked} />
      {names.value && !isAsked && <AllNames names={names.value} keep={keep} />}
      <div class="row">
        <button class="primary" disabled={!names.value || Boolean(failure.value)} onClick={save}>
          Save
        </button>
        <button onClick={() => dialog.current?.close()}>Cancel</button>
      </div>
    </dialog>
  );
}
