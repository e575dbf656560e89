// The views of missing types and of suspect types.

const Reasons = ({ reasons: [first, ...others] }) =>
  others.length
    ? html`<details class="reasons">
        <summary>${wrappable(first)} <span class="link">${others.length} more</span></summary>
        ${others.map((reason) => html`<p>${wrappable(reason)}</p>`)}
      </details>`
    : html`<p class="reasons">${wrappable(first ?? "No single piece of evidence stands out.")}</p>`;

const SUPPORT_HINT = "How likely the graph is to assert it, judging by everything else";

const TYPE_COLUMNS = {
  entity: {
    title: "Entity",
    name: "entity",
    sortBy: (row) => row.subject.label,
    cell: ({ subject }) =>
      html`<${Named}
        thing=${subject}
        onClick=${served && (() => openView("lookup", { entity: subject.name }))}
      />`,
  },
  class: {
    title: "Class",
    name: "class",
    sortBy: (row) => row.object.label,
    cell: ({ object }) => html`<${Named} thing=${object} />`,
  },
  degree: {
    title: "Degree",
    name: "share",
    hint: "The probability that the entity belongs to the class",
    first: "descending",
    sortBy: (row) => row.degree,
    cell: ({ degree, status }) =>
      html`<${Meter} share=${degree} />
        ${status === "entailed" && html`<span class="detail">entailed</span>`}`,
  },
  support: {
    title: "Support",
    name: "share support",
    hint: SUPPORT_HINT,
    first: "descending",
    sortBy: (row) => row.support,
    cell: ({ support }) => html`<${Meter} share=${support} />`,
  },
  lowSupport: {
    title: "Support",
    name: "share",
    hint: SUPPORT_HINT,
    sortBy: (row) => row.support,
    cell: ({ support }) =>
      html`<div class="number">${support ? support.toFixed(4) : "< 0.0001"}</div>`,
  },
  reason: {
    title: "Why",
    name: "reason",
    cell: ({ reasons }) => html`<${Reasons} reasons=${reasons} />`,
  },
  decision: {
    title: "Decision",
    name: "choose",
    cell: (row) => html`<${Decision} statement=${row} />`,
  },
};

const DECISION_FILTER = [
  ["", "Any decision"],
  ["open", "Undecided"],
  ["accept", "Accepted"],
  ["reject", "Rejected"],
];

function classOptions(rows) {
  const counts = [...tally(rows, (row) => row.object)];
  const namesakes = tally(counts, ([{ label }]) => label);
  const text = ({ label, short }) => (namesakes.get(label) > 1 ? `${label} · ${short}` : label);
  counts.sort(([a], [b]) => compareText(a.label, b.label));
  return [["", "All classes"], ...counts.map(([cls, n]) => [cls.id, `${text(cls)} (${count(n)})`])];
}

/** `limit` filters by a number: it has a `label`, `options`, and a `test` of a row and a value. */
function TypeReview({ view, label, all, columns, limit, cut }) {
  const { query = "", cls = "", bound = "", decided = "" } = settings[view] ?? {};
  const set = (key) => (value) => configure(view, { [key]: value });
  const options = useMemo(() => classOptions(all), [all]);
  const matches = matcher(query);
  const rows = all.filter(
    (row) =>
      (cls === "" || row.object.id === Number(cls)) &&
      (bound === "" || limit.test(row, Number(bound))) &&
      (decided === "" || (decisionOn(row) ?? "open") === decided) &&
      matches(row.subject, row.object),
  );
  const filtered = rows.length < all.length;
  const open = filtered ? rows.filter((row) => !decisionOn(row)) : [];
  const { stated } = all[0];
  return html`
    <div class="toolbar">
      <${SearchBox}
        label="Search entities and classes"
        value=${query}
        onInput=${(event) => set("query")(event.target.value)}
      />
      <${Choice} label="Class" value=${cls} options=${options} onChoose=${set("cls")} />
      <${Choice}
        label=${limit.label}
        value=${bound}
        options=${limit.options}
        onChoose=${set("bound")}
      />
      <${Choice}
        label="Decision"
        value=${decided}
        options=${DECISION_FILTER}
        onChoose=${set("decided")}
      />
    </div>
    <div class="status">
      <p>
        <b aria-live="polite">
          ${filtered && `${count(rows.length)} of `}${plural(all.length, "row")}
        </b>
        ${
          open.length > 1 &&
          html`<button class="link" onClick=${() => decide(open, "accept")}>
          ${stated ? "Keep" : "Accept"} the ${count(open.length)} undecided
        </button>`
        }
      </p>
      <${KeyHints} stated=${stated} />
    </div>
    ${cut && html`<p class="cut">${cut}</p>`}
    <${Table}
      label=${label}
      columns=${columns.map((name) => TYPE_COLUMNS[name])}
      rows=${rows}
      inputs=${[query, cls, bound, decided]}
      reviewable
    />
  `;
}

const DEGREE_LIMIT = {
  label: "Least degree",
  options: [
    ["", "Any degree"],
    ...[0.25, 0.5, 0.75, 0.9, 0.95].map((n) => [n, `Degree from ${n}`]),
  ],
  test: (row, bound) => row.degree >= bound,
};

const SUPPORT_LIMIT = {
  label: "Greatest support",
  options: [
    ["", "Any support"],
    ...[0.05, 0.01, 0.001, 0.0001].map((n) => [n, `Support up to ${n}`]),
  ],
  test: (row, bound) => row.support <= bound,
};

function MissingTypes() {
  const { total } = findings.missing;
  const cut =
    total > missingTypes.length &&
    html`This page holds ${count(missingTypes.length)} of ${count(total)}: the best of all, and the
      best of each class. All of them are in <code>memberships.tsv</code>, in the result’s folder.`;
  return html`
    <${Heading} title="Missing types">
      Types that the graph doesn’t assert. The <b>degree</b> is the probability that one is true.
      The <b>support</b> is how likely this graph is to assert it, judging by everything else.
    <//>
    ${
      missingTypes.length
        ? html`<${TypeReview}
          view="missing"
          label="Missing types"
          all=${missingTypes}
          columns=${["entity", "class", "degree", "support", "reason", "decision"]}
          limit=${DEGREE_LIMIT}
          cut=${cut}
        />`
        : html`<${Empty}>No missing types were found. ${findings.notes.learning.join(" ")}<//>`
    }
  `;
}

function SuspectTypes() {
  const { total } = findings.suspect;
  const cut =
    total > suspectTypes.length &&
    html`This page holds the ${count(suspectTypes.length)} most suspect of ${count(total)}. For all
      of them, run <code>extensa audit DIR --top ${total}</code>.`;
  return html`
    <${Heading} title="Suspect types">
      Types that the graph asserts, but that fit badly with everything else about the entity. The
      most suspect come first. Some will be wrong, and some only unusual.
    <//>
    ${
      suspectTypes.length
        ? html`<${TypeReview}
          view="suspect"
          label="Suspect types"
          all=${suspectTypes}
          columns=${["entity", "class", "lowSupport", "reason", "decision"]}
          limit=${SUPPORT_LIMIT}
          cut=${cut}
        />`
        : html`<${Empty}>No type looks suspect. ${findings.notes.learning.join(" ")}<//>`
    }
  `;
}
