// Tables that sort, and that show long lists a part at a time.

/** Give the first part of some rows, and a button for more. New `inputs` start over. */
function usePart(rows, size, inputs) {
  const [limit, setLimit] = useState(size);
  useEffect(() => setLimit(size), inputs);
  const left = rows.length - limit;
  const more =
    left > 0 &&
    html`<button class="more" data-more onClick=${() => setLimit(limit + Math.max(size, 50))}>
      Show more <span class="muted">${count(left)} left</span>
    </button>`;
  return [rows.slice(0, limit), more];
}

function sorted(rows, column, direction) {
  const sign = direction === "ascending" ? 1 : -1;
  const compare = (a, b) => (typeof a === "string" ? compareText(a, b) : a - b);
  return [...rows].sort((a, b) => sign * compare(column.sortBy(a), column.sortBy(b)));
}

/**
 * A column has a `title`, a `cell` to draw and a `name` for its style. One with `sortBy` sorts,
 * in the direction `first` on the first click.
 */
function Table({ label, columns, rows, size = 50, inputs = [], reviewable }) {
  const [order, setOrder] = useState({});
  const column = columns.find(({ title }) => title === order.title);
  const ordered = useMemo(
    () => (column ? sorted(rows, column, order.direction) : rows),
    [rows, order],
  );
  const [shown, more] = usePart(ordered, size, [order, ...inputs]);

  const header = ({ title, name, hint, sortBy, first = "ascending" }) => {
    const current = order.title === title ? order.direction : undefined;
    const direction = { ascending: "descending", descending: "ascending" }[current] ?? first;
    return html`<th scope="col" class=${name} title=${hint} aria-sort=${current}>
      ${
        sortBy
          ? html`<button onClick=${() => setOrder({ title, direction })}>
            ${title}<${Icon} name=${current ?? first} />
          </button>`
          : title
      }
    </th>`;
  };
  const line = (row, index) =>
    html`<tr key=${row.id ?? index} ...${reviewable && reviewableRow(row, index)}>
      ${columns.map(
        ({ title, name, cell }) => html`<td class=${name} data-title=${title}>${cell(row)}</td>`,
      )}
    </tr>`;

  return html`<div class="table ${reviewable ? "reviewable" : ""}">
    <table aria-label=${label}>
      <thead>
        <tr>${columns.map(header)}</tr>
      </thead>
      <tbody>${shown.map(line)}</tbody>
    </table>
    ${!rows.length && html`<${Empty}>Nothing matches.<//>`} ${more}
  </div>`;
}
