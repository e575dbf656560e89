// The view of the decisions made, and their way out of the page and back in.

function downloadDecisions() {
  const file = { ...findings.decisions, decisions: [...review.entries.values()] };
  const content = new Blob([JSON.stringify(file, null, 2), "\n"], { type: "application/json" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = "decisions.json";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const isEntry = (entry) =>
  ["accept", "reject"].includes(entry.decision) &&
  namesOf(entry).every((name) => typeof name === "string");

/** Add the decisions of a file to those here. Where both decide a statement, the file's holds. */
async function mergeDecisions(file) {
  try {
    const { format, version, decisions } = JSON.parse(await file.text());
    const known = format === findings.decisions.format && !(version > findings.decisions.version);
    if (!known || !decisions.every(isEntry)) throw new TypeError();
    changeDecisions(
      decisions.map((entry) => [entryKey(entry), entry]),
      `Loaded ${plural(decisions.length, "decision")} from ${file.name}`,
    );
  } catch {
    announce(
      `${file.name} is not a decisions file that this report can read. Nothing was changed.`,
    );
  }
}

function entryAsStatement([id, entry]) {
  const [subject, object] = namesOf(entry).map((name, index) => ({
    name,
    label: String(entry.labels?.[index] ?? name),
  }));
  return { id, kind: kindOf(entry), subject, object, stated: entry.stated === true };
}

function effect(statement) {
  if (decisionOn(statement) === "accept")
    return statement.stated ? "Stays in the graph" : "Is added";
  return statement.stated ? "Is removed" : "Is never proposed again";
}

const DECISION_COLUMNS = [
  {
    title: "Statement",
    name: "entity",
    sortBy: inWords,
    cell: (row) => html`<${Phrase} statement=${row} />`,
  },
  {
    title: "Kind",
    name: "kind",
    sortBy: (row) => row.kind,
    cell: (row) => (row.kind === "type" ? "Type" : "Subclass axiom"),
  },
  { title: "Effect", name: "effect", sortBy: effect, cell: effect },
  TYPE_COLUMNS.decision,
];

const Step = ({ title, command, children }) =>
  html`<section class="card step">
    <h2>${title}</h2>
    <p>${children}</p>
    <pre>${command}</pre>
  </section>`;

function Decisions() {
  const rows = [...review.entries].map(entryAsStatement).reverse();
  const picker = useRef();
  const load = async ({ target }) => {
    if (target.files.length) await mergeDecisions(target.files[0]);
    target.value = "";
  };
  return html`
    <${Heading} title="Decisions">
      They stay in this browser, not in the report’s file. Download them to take them back to your
      graph, or to pass them on.
    <//>
    <div class="toolbar">
      <button class="button primary" disabled=${!rows.length} onClick=${downloadDecisions}>
        <${Icon} name="download" />Download decisions
      </button>
      <button class="button" onClick=${() => picker.current.click()}>Load a file…</button>
      <input ref=${picker} type="file" accept=".json" hidden onChange=${load} />
    </div>
    <div class="pair">
      <${Step}
        title="Patch your graph"
        command="extensa export DIR --decisions decisions.json -o patch.ru"
      >
        A SPARQL Update adds what you accepted and deletes what you removed. For the additions alone
        as Turtle, name the file <code>patch.ttl</code>.
      <//>
      <${Step}
        title="Or learn from them"
        command="extensa enrich FILE... --decisions decisions.json -o DIR"
      >
        The next run takes what you accepted as asserted, and never proposes what you rejected. Your
        files stay as they are.
      <//>
    </div>
    ${
      rows.length
        ? html`<${Table} label="Decisions" columns=${DECISION_COLUMNS} rows=${rows} reviewable />`
        : html`<${Empty}>
            Nothing is decided yet. Start with the <a href="#missing">missing types</a>.
          <//>`
    }
  `;
}
