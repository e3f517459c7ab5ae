// Tables of per-case scores: which are used, and what their methods, sites and structures are called.
import type { JSX } from "preact";
import type { NameKind, PooledName, TableNames } from "segfair/internal";
import { Checkbox, toggled } from "../../components/Checkbox";
import { formatCount } from "../../components/count";
import { Input } from "../../components/Input";
import { Scroll } from "../../components/Scroll";
import { choosePooling, pooled, poolOptions } from "../state";
import { PoolingQuestion } from "./PoolingQuestion";

const listedNames = 40;

function NameFields({ of, table, names }: { of: NameKind; table: string; names: PooledName[] }): JSX.Element {
  function rename({ own, usual }: PooledName, text: string): void {
    const to = text.trim() || usual;
    choosePooling({ renames: [...(poolOptions.value.renames ?? []), { of, table, from: own, to }] });
  }
  return (
    <td>
      {names.slice(0, listedNames).map((named) => (
        <Input
          key={named.own}
          aria-label={`Name of the ${of}${named.own && ` ${named.own}`} in ${table}`}
          title={named.own && `“${named.own}” in the table`}
          value={named.name}
          onChange={(text) => rename(named, text)}
        />
      ))}
      {names.length > listedNames && <span class="muted">and {names.length - listedNames} more</span>}
    </td>
  );
}

function TableRow({ path, case_count, methods, sites, structures }: TableNames): JSX.Element {
  const unused = poolOptions.value.unused_tables ?? [];
  return (
    <tr>
      <th scope="row">
        <Checkbox
          checked={!unused.includes(path)}
          onChange={(isUsed) => choosePooling({ unused_tables: toggled(unused, path, !isUsed) })}
        >
          {path}
        </Checkbox>
      </th>
      <td class="number">{case_count > 0 && formatCount(case_count)}</td>
      <NameFields of="method" table={path} names={methods} />
      <NameFields of="site" table={path} names={sites} />
      <NameFields of="structure" table={path} names={structures} />
    </tr>
  );
}

export function ScoreTables(): JSX.Element | null {
  if (!pooled.value) return null;
  const { tables, problem } = pooled.value;
  const { separate_sites = false, distinct_structures } = poolOptions.value;
  return (
    <section class="score-tables" aria-label="Score tables">
      {problem && <PoolingQuestion problem={problem} />}
      <details open={Boolean(problem) || tables.length > 1}>
        <summary>Tables, and the names of their methods, sites and structures</summary>
        <Scroll label="Names in the tables">
          <table>
            <thead>
              <tr>
                <th>Table</th>
                <th class="number">Scored cases</th>
                <th>Methods</th>
                <th>Sites</th>
                <th>Structures</th>
              </tr>
            </thead>
            <tbody>
              {tables.map((table) => (
                <TableRow key={table.path} {...table} />
              ))}
            </tbody>
          </table>
        </Scroll>
        <p class="row">
          <span class="muted">What has one name is merged.</span>
          {tables.length > 1 && (
            <Checkbox checked={separate_sites} onChange={(isOn) => choosePooling({ separate_sites: isOn })}>
              Each score table is a site with its own case and patient ids
            </Checkbox>
          )}
          {distinct_structures && (
            <Checkbox checked onChange={() => choosePooling({ distinct_structures: false })}>
              Structures with different names are different
            </Checkbox>
          )}
        </p>
      </details>
    </section>
  );
}
