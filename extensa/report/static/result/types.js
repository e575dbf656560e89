// The lists of missing and of suspect types: filtered in the page, or else by the server.

import { useMemo } from "preact/hooks";
import { decisionOn } from "../decisions/current.js";
import { statement } from "../decisions/statements.js";
import { PAGE, sorted, useLimit } from "../ui/table.js";
import { matcher, tally } from "../ui/text.js";
import { classes, classNamed, findings, rowsOf, served, thing } from "./findings.js";
import { hasDecision, useServerRows } from "./paging.js";

const entityOf = (row) => thing(row.entity, row.entity_label, { description: row.description });

/** Make a statement of a row of `extensa/report/types.py`. */
export const typeStatement = (row) =>
  statement("type", [entityOf(row), classNamed(row.class, row.class_label)], {
    degree: row.degree,
    support: row.support,
    origin: row.origin,
    reasons: row.reasons,
    stated: row.origin === "asserted",
    entailed: row.origin === "entailed",
  });

const read = (columns) => rowsOf(columns).map(typeStatement);

/**
 * `rows` are those in the page. `groups` count all of the result's by class, origin and band, which
 * is how many of the list's `bounds` a row meets.
 */
function list(name) {
  const { rows, groups, ...rest } = findings[name];
  const counted = rowsOf(groups).map((group) => ({ ...group, cls: classes[group.class] }));
  return { ...rest, name, rows: read(rows), groups: counted };
}

export const missing = { ...list("missing"), meets: (row, bound) => row.degree >= bound };
export const suspect = { ...list("suspect"), meets: (row, bound) => row.support <= bound };

/** Count all of a list's rows by their `cls` or their `origin`. */
export function countsBy({ groups }, key) {
  const keyOf = (group) => group[key];
  return tally(groups, keyOf, (group) => group.count);
}

function useOwnRows(list, { q = "", class: cls, origin, bound, decided, sort }, limit, columns) {
  const selected = useMemo(
    () =>
      list.rows.filter(
        (row) =>
          (!cls || row.object.name === cls) &&
          (!origin || row.origin === origin) &&
          (!bound || list.meets(row, Number(bound))),
      ),
    [list, cls, origin, bound],
  );
  const found = useMemo(() => {
    const matches = matcher(q);
    return sorted(
      selected.filter((row) => matches(row.subject, row.object)),
      columns,
      sort,
    );
  }, [selected, q, sort]);
  const rows = found.filter((row) => hasDecision(row, decided));
  const band = list.bounds.indexOf(Number(bound));
  const inResult = list.groups
    .filter(
      (each) =>
        (!cls || each.cls.name === cls) && (!origin || each.origin === origin) && each.band > band,
    )
    .reduce((sum, each) => sum + each.count, 0);
  return {
    rows: rows.slice(0, limit),
    total: rows.length,
    undecided: rows.filter((row) => !decisionOn(row)).length,
    cut: inResult > selected.length && { held: selected.length, inResult },
    all: async () => rows,
  };
}

const useRows = served ? (...rest) => useServerRows("types", read, ...rest) : useOwnRows;

/**
 * Give the first `rows` that pass a filter, their `total`, how many are `undecided`, a way to get
 * `all` of them and one to show `more`. `cut` says what the page lacks of them.
 */
export function useTypes(list, filter, columns) {
  const [limit, more] = useLimit(PAGE, [JSON.stringify(filter)]);
  return { ...useRows(list, filter, limit, columns), more };
}
