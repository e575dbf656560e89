// Tables that sort, and that show long lists a part at a time.

import { Component } from "preact";
import { useMemo, useState } from "preact/hooks";
import { warningOn } from "../decisions/consequences.js";
import { decisionOn, isJudged, journal } from "../decisions/current.js";
import { isStated } from "../decisions/statements.js";
import { address, configure } from "./address.js";
import { html } from "./html.js";
import { KeyHints, reviewableRow } from "./keys.js";
import { compareText, count, plural } from "./text.js";
import { Empty, Failure, Icon } from "./widgets.js";

export const PAGE = 50;

/** Give how many rows to show, and a way to raise that. New `inputs` start over. */
export function useLimit(size, inputs) {
  const start = useMemo(() => ({ limit: size }), inputs);
  const [raised, setRaised] = useState({});
  const { limit } = raised.start === start ? raised : start;
  return [limit, () => setRaised({ start, limit: limit + Math.max(size, PAGE) })];
}

export const More = ({ left, onClick }) =>
  left > 0 &&
  html`<button class="more" data-more onClick=${onClick}>
    Show more <span class="muted">${count(left)} left</span>
  </button>`;

/** Sort by the column whose `sort` the order names, downwards if a minus comes before it. */
export function sorted(rows, columns, order = "") {
  const column = columns.find(({ sort }) => sort === order.replace(/^-/, ""));
  if (!column) return rows;
  const sign = order.startsWith("-") ? -1 : 1;
  const compare = (a, b) => (typeof a === "string" ? compareText(a, b) : a - b);
  const keyed = rows.map((row) => [column.sortBy(row), row]);
  return keyed.sort(([a], [b]) => sign * compare(a, b)).map(([, row]) => row);
}

function Header({ column: { title, name, hint, sort, first = "ascending" }, setting }) {
  const current = { [sort]: "ascending", [`-${sort}`]: "descending" }[
    address.settings[setting] ?? ""
  ];
  const next = { ascending: "descending", descending: "ascending" }[current] ?? first;
  const choose = () => configure({ [setting]: next === "ascending" ? sort : `-${sort}` });
  const button = html`<button onClick=${choose}>${title}<${Icon} name=${current ?? first} /></button>`;
  return html`<th scope="col" class=${name} title=${hint} aria-sort=${current}>
    ${sort && setting ? button : title}
  </th>`;
}

/** A row is drawn again only when its `state` changes, which keeps keys quick in a long list. */
class Row extends Component {
  shouldComponentUpdate({ row, state }) {
    return row !== this.props.row || state !== this.props.state;
  }

  render({ row, columns, attributes }) {
    return html`<tr ...${attributes}>
      ${columns.map(
        ({ title, name, cell }) => html`<td class=${name} data-title=${title}>${cell(row)}</td>`,
      )}
    </tr>`;
  }
}

const stateOf = (row, index) =>
  [
    decisionOn(row),
    isJudged(row),
    isStated(row),
    warningOn(row),
    journal.isUnsaved(row.key),
    index === 0,
  ].join();

/**
 * Show rows as they are given. A column has a `title`, a `cell` to draw and a `name` for its style.
 * One with a `sort` key puts it in the address, under `setting`, in the direction `first`.
 * The rows of a `reviewable` table are statements.
 */
export function Rows({ label, columns, rows, setting, reviewable, empty, children }) {
  const line = (row, index) =>
    html`<${Row}
      key=${reviewable ? (row.id ?? row.key) : index}
      row=${row}
      columns=${columns}
      state=${reviewable && stateOf(row, index)}
      attributes=${reviewable && reviewableRow(row, index)}
    />`;
  return html`<div class="table ${reviewable ? "reviewable" : ""}">
    <table aria-label=${label}>
      <thead>
        <tr>${columns.map((column) => html`<${Header} column=${column} setting=${setting} />`)}</tr>
      </thead>
      <tbody>${rows.map(line)}</tbody>
    </table>
    ${!rows.length && html`<${Empty}>${empty ?? "Nothing matches."}<//>`} ${children}
  </div>`;
}

/** Sort rows that are all at hand, by each column's `sortBy`, and show them a part at a time. */
export function Table({ rows, size = PAGE, inputs = [], ...rest }) {
  const order = address.settings[rest.setting];
  const ordered = useMemo(() => sorted(rows, rest.columns, order), [rows, order]);
  const [limit, raise] = useLimit(size, [order, ...inputs]);
  return html`<${Rows} rows=${ordered.slice(0, limit)} ...${rest}>
    <${More} left=${rows.length - limit} onClick=${raise} />
  <//>`;
}

/**
 * Show the first `rows` of a `list` of statements, under their `total` and the keys that decide
 * them. The children are actions on the whole list.
 */
export function ReviewList({ list, noun = "row", stated, children, ...rest }) {
  const { rows, total, waiting, failure, more } = list;
  return html`
    <div class="status">
      <p><b aria-live="polite">${!waiting && plural(total, noun)}</b>${children}</p>
      <${KeyHints} stated=${stated} />
    </div>
    ${failure && html`<${Failure} state=${failure} />`}
    <${Rows} rows=${rows} empty=${waiting ? "Working…" : undefined} reviewable ...${rest}>
      <${More} left=${total - rows.length} onClick=${more} />
    <//>
  `;
}
