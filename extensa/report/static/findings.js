// The result that the page shows, with its indices turned into references.

const findings = JSON.parse(document.getElementById("findings").textContent);

/** Turn a table of columns into a list of rows. */
function rowsOf(columns) {
  const keys = Object.keys(columns);
  return columns[keys[0]].map((_, id) => {
    const row = { id };
    for (const key of keys) row[key] = columns[key][id];
    return row;
  });
}

const entities = rowsOf(findings.entities);
const classes = rowsOf(findings.classes);

const namespaces = Object.entries(findings.prefixes).sort(([, a], [, b]) => b.length - a.length);

/** Write an IRI with the prefix of its longest namespace, if it has one. */
function shorten(name) {
  const [prefix, namespace] = namespaces.find(([, start]) => name.startsWith(start)) ?? [];
  return namespace ? `${prefix}:${name.slice(namespace.length)}` : name;
}

for (const thing of [...entities, ...classes]) thing.short = shorten(thing.name);

/** A statement is what gets decided on. It is `stated` if the graph or its ontology says it. */
function typeStatements(table, stated) {
  return rowsOf(table.rows).map((row) =>
    Object.assign(row, {
      kind: "type",
      stated,
      subject: entities[row.subject],
      object: classes[row.object],
    }),
  );
}

const missingTypes = typeStatements(findings.missing, false);
const suspectTypes = typeStatements(findings.suspect, true);

/** In the order in which they need a curator's attention. */
const VERDICTS = {
  new: {
    title: "New",
    meaning: "The data implies it, and the ontology lacks it.",
  },
  reversed: {
    title: "Reversed",
    meaning: "Declared this way round, but the data has it the other way.",
    stated: true,
  },
  unsupported: {
    title: "Unsupported",
    meaning: "Declared, but the data speaks against it.",
    stated: true,
  },
  untested: {
    title: "Untested",
    meaning: "Declared, and the data can’t say.",
    stated: true,
  },
  confirmed: {
    title: "Confirmed",
    meaning: "Declared, and the data bears it out.",
    stated: true,
  },
  induced: {
    title: "Induced only",
    meaning: "In the data, but not proposed: already implied, or too weakly founded.",
  },
};

const edges = rowsOf(findings.edges.rows);
for (const edge of edges) {
  edge.kind = "axiom";
  edge.stated = VERDICTS[edge.verdict].stated ?? false;
  edge.subject = classes[edge.subject];
  edge.object = classes[edge.object];
  (edge.subject.parents ??= []).push(edge);
  (edge.object.children ??= []).push(edge);
}

/** Whether `extensa serve` is behind the page. */
const served = document.querySelector("meta[name=extensa-served]") !== null;
