// Everything that changes while the page is open: the views' settings and the decisions.

const listeners = new Set();
const notify = () => listeners.forEach((listener) => listener());

/** Each view's filters and selection, kept while another view is shown. */
const settings = {};

function configure(view, changes) {
  settings[view] = { ...settings[view], ...changes };
  notify();
}

/** Show a view afresh, with the given settings. */
function openView(view, changes) {
  settings[view] = changes;
  location.hash = view;
  notify();
}

// A decision is held as its entry in a decisions file, which extensa/decisions.py reads.

const NAME_KEYS = { type: ["entity", "class"], axiom: ["subclass", "superclass"] };
const STORAGE_KEY = `extensa:decisions:${findings.id}`;

const kindOf = (entry) => ("entity" in entry ? "type" : "axiom");
const namesOf = (entry) => NAME_KEYS[kindOf(entry)].map((key) => entry[key]);
const entryKey = (entry) => JSON.stringify([kindOf(entry), ...namesOf(entry)]);
const statementKey = (statement) =>
  (statement.key ??= JSON.stringify([
    statement.kind,
    statement.subject.name,
    statement.object.name,
  ]));

const review = {
  entries: new Map(),
  /** For each step, the entries that it replaced. */
  history: [],
  /** What the last step did, in words. */
  message: "",
  /** False once the browser has refused to keep the decisions. */
  saved: true,
};

function loadDecisions() {
  let entries = findings.decisions.decisions;
  try {
    entries = JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? entries;
  } catch {
    review.saved = false;
  }
  review.entries = new Map(entries.map((entry) => [entryKey(entry), entry]));
}

/** Set or clear entries by key, and give the ones that they replace. */
function replaceEntries(changes) {
  const replaced = changes.map(([key]) => [key, review.entries.get(key)]);
  for (const [key, entry] of changes) {
    if (entry) review.entries.set(key, entry);
    else review.entries.delete(key);
  }
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...review.entries.values()]));
    review.saved = true;
  } catch {
    review.saved = false;
  }
  return replaced;
}

function announce(message) {
  review.message = message;
  notify();
}

function changeDecisions(changes, message) {
  review.history.push(replaceEntries(changes));
  announce(message);
}

function undoDecision() {
  if (!review.history.length) return;
  replaceEntries(review.history.pop());
  announce("Undone");
}

const decisionOn = (statement) => review.entries.get(statementKey(statement))?.decision;

/** Accept or reject statements or, given no decision, leave them undecided again. */
function decide(statements, decision) {
  const changes = statements.map((statement) => {
    const { kind, subject, object, stated } = statement;
    const [subjectKey, objectKey] = NAME_KEYS[kind];
    const entry = {
      [subjectKey]: subject.name,
      [objectKey]: object.name,
      decision,
      stated,
      labels: [subject.label, object.label],
    };
    return [statementKey(statement), decision && entry];
  });
  const [first] = statements;
  const what = statements.length === 1 ? inWords(first) : plural(statements.length, "row");
  changeDecisions(changes, `${decision ? outcome(decision, first.stated) : "Undecided"}: ${what}`);
}

function outcome(decision, stated) {
  if (stated) return decision === "accept" ? "Kept" : "Removed";
  return decision === "accept" ? "Accepted" : "Rejected";
}

const LINK_WORDS = { type: "as", axiom: "under" };
const inWords = ({ kind, subject, object }) =>
  `${subject.label} ${LINK_WORDS[kind]} ${object.label}`;

loadDecisions();

// Another tab on the same result has decided something.
addEventListener("storage", (event) => {
  if (event.key !== STORAGE_KEY) return;
  loadDecisions();
  notify();
});
