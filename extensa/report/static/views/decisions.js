// The view of the decisions made, their history, and their way out of the page and back in.

import { useMemo, useRef, useState } from "preact/hooks";
import { redo, takeBack, undo } from "../decisions/actions.js";
import { warningOn } from "../decisions/consequences.js";
import { decisionOn, journal } from "../decisions/current.js";
import {
  conflicts,
  download,
  downloadDecisions,
  loadDecisions,
  settle,
} from "../decisions/file.js";
import { save, saving } from "../decisions/saving.js";
import { effect, inWords, isStated, KINDS, outcome, statementOf } from "../decisions/statements.js";
import { served } from "../result/findings.js";
import { api } from "../result/server.js";
import { address, linkTo } from "../ui/address.js";
import { html } from "../ui/html.js";
import { More, PAGE, ReviewList, sorted, Table, useLimit } from "../ui/table.js";
import { count, matcher, plural } from "../ui/text.js";
import { Choice, Empty, Heading, Icon, once, Phrase, Search, shellWord } from "../ui/widgets.js";
import { statementColumn } from "./listings.js";
import { TYPE_COLUMNS } from "./type-columns.js";

const outcomeOf = (row) => outcome(decisionOn(row), isStated(row));
const effectOf = (row) => effect(decisionOn(row), isStated(row));
const kindTitle = (row) => KINDS[row.kind].title;

const COLUMNS = [
  { ...statementColumn("Statement"), name: "entity", sort: "statement", sortBy: inWords },
  { title: "Kind", name: "kind", sort: "kind", sortBy: kindTitle, cell: kindTitle },
  {
    title: "Effect",
    name: "effect",
    sort: "effect",
    sortBy: effectOf,
    cell: (row) =>
      html`${effectOf(row)}${journal.isUnsaved(row.key) && html`<span class="detail">Not saved yet</span>`}`,
  },
  TYPE_COLUMNS.decision,
];

const FILTERS = {
  ...Object.fromEntries(
    ["Accepted", "Rejected", "Kept", "Removed"].map((word) => [
      word,
      (row) => outcomeOf(row) === word,
    ]),
  ),
  "Not saved yet": (row) => journal.isUnsaved(row.key),
  "With a warning": warningOn,
};

const options = (any, values) => [
  ["", any],
  ...[...new Set(values)].map((value) => [value, value]),
];
const FILTER_OPTIONS = options("Any decision", Object.keys(FILTERS));
const KIND_OPTIONS = options(
  "Any kind",
  Object.values(KINDS).map(({ title }) => title),
);

function DecisionList() {
  const { q = "", kind, decided, sort } = address.settings;
  const all = useMemo(
    () => [...journal.entries.values()].map(statementOf).reverse(),
    [journal.membershipVersion],
  );
  const found = useMemo(() => {
    const matches = matcher(q);
    const passes = (row) => (!kind || kindTitle(row) === kind) && matches(...row.things);
    return sorted(all.filter(passes), COLUMNS, sort);
  }, [all, q, kind, sort]);
  const rows = Object.hasOwn(FILTERS, decided) ? found.filter(FILTERS[decided]) : found;
  const [limit, more] = useLimit(PAGE, [q, kind, decided, sort]);
  const list = { rows: rows.slice(0, limit), total: rows.length, more };
  const warned = all.filter(warningOn).length;
  return html`
    ${
      warned > 0 &&
      html`<p class="notice reversed">
        <a href=${linkTo("decisions", { decided: "With a warning" })}>${plural(warned, "decision")}</a>${" "}
        may go against another. Check before you patch your graph.
      </p>`
    }
    <div class="toolbar">
      <${Search} label="Search decisions" />
      <${Choice} label="Kind" setting="kind" options=${KIND_OPTIONS} />
      <${Choice} label="Decision" setting="decided" options=${FILTER_OPTIONS} />
    </div>
    <${ReviewList} label="Decisions" noun="decision" columns=${COLUMNS} list=${list} setting="sort">
      ${
        rows.length > 1 &&
        html`<button class="link" onClick=${once(() => takeBack(rows))}>Take back these ${count(rows.length)}</button>`
      }
    <//>
  `;
}

function Conflicts() {
  const entries = conflicts.entries.filter(
    (entry) => decisionOn(statementOf(entry)) !== entry.decision,
  );
  if (!entries.length) return null;
  const button = (some, takeTheirs, text) =>
    html`<button class="button" onClick=${once(() => settle(some, { takeTheirs }))}>${text}</button>`;
  const theirs = (entry) => outcome(entry.decision, isStated(statementOf(entry)));
  const columns = [
    { title: "Statement", cell: (entry) => html`<${Phrase} statement=${statementOf(entry)} />` },
    {
      title: "Yours",
      cell: (entry) => button([entry], false, `Keep mine: ${outcomeOf(statementOf(entry))}`),
    },
    {
      title: "The file’s",
      cell: (entry) => button([entry], true, `Take theirs: ${theirs(entry)}`),
    },
  ];
  return html`<section class="card conflicts" aria-label="Conflicts">
    <h2>${plural(entries.length, "conflict")} with ${conflicts.file}</h2>
    <p class="lead">The file decides these the other way. Yours hold until you choose.</p>
    <div class="toolbar">
      ${button(entries, false, "Keep all of mine")}${button(entries, true, "Take all of theirs")}
    </div>
    <${Table} label="Conflicts" columns=${columns} rows=${entries} size=${10} />
  </section>`;
}

const HISTORY_SHOWN = 10;

function History() {
  const { done, undone } = journal;
  const [limit, more] = useLimit(HISTORY_SHOWN, []);
  const step = ({ label }, index) =>
    html`<li>
      <span>${label}</span>
      <button class="link" onClick=${once(() => undo(index + 1))}>
        ${index ? `Undo the last ${count(index + 1)}` : "Undo"}
      </button>
    </li>`;
  return html`<details class="card aside history">
    <summary><b>History</b> <span class="muted">${done.at(-1)?.label}</span></summary>
    <ol>
      ${
        undone.length > 0 &&
        html`<li class="muted">
          <span>${undone.at(-1).label}</span><button class="link" onClick=${once(redo)}>Redo</button>
        </li>`
      }
      ${done.slice(-limit).reverse().map(step)}
    </ol>
    <${More} left=${done.length - limit} onClick=${more} />
  </details>`;
}

const Step = ({ title, command, children }) =>
  html`<section class="card step">
    <h2>${title}</h2>
    <p>${children}</p>
    <pre>${command}</pre>
  </section>`;

function Saved() {
  const unsaved = journal.unsavedCount;
  if (served) {
    if (unsaved) return `${plural(unsaved, "change")} not saved yet.`;
    return saving.file && html`They are saved as you make them, in <code>${saving.file}</code>.`;
  }
  return html`They stay in this browser until you download them.${" "}
    ${unsaved > 0 && html`<b>${plural(unsaved, "change")} not saved yet.</b>`}`;
}

async function downloadPatch() {
  await save();
  if (saving.error) throw new Error(`The patch would lack your latest decisions. ${saving.error}`);
  const { patch, warnings } = await api("patch");
  download("patch.ru", patch);
  return warnings;
}

export function Decisions() {
  const picker = useRef();
  const [notices, setNotices] = useState([]);
  const report = (attempt) =>
    attempt.then(
      (warnings) => setNotices(warnings ?? []),
      (error) => setNotices([error.message]),
    );
  const load = ({ target }) => {
    const [file] = target.files;
    if (file) report(loadDecisions(file).finally(() => Object.assign(target, { value: "" })));
  };
  const file = shellWord(saving.file || "decisions.json");
  const some = journal.entries.size > 0;
  return html`
    <${Heading} title="Decisions"><${Saved} /><//>
    <div class="toolbar">
      <button class="button primary" disabled=${!some && !journal.unsavedCount} onClick=${once(downloadDecisions)}>
        <${Icon} name="download" />Download decisions
      </button>
      ${
        served &&
        html`<button class="button" disabled=${!some} onClick=${once(() => report(downloadPatch()))}>
          <${Icon} name="download" />Download the patch
        </button>`
      }
      <button class="button" onClick=${() => picker.current.click()}>Load a file…</button>
      <input ref=${picker} type="file" accept=".json,.tsv,.csv" hidden onChange=${load} />
    </div>
    ${notices.map((text) => html`<p class="notice error" role="alert">${text}</p>`)}
    <${Conflicts} />
    <div class="pair">
      <${Step} title="Patch your graph" command="extensa export DIR --decisions ${file} -o patch.ru">
        A SPARQL Update adds what you accepted and deletes what you removed. For the additions alone
        as Turtle, name the file <code>patch.ttl</code>.
      <//>
      <${Step} title="Or learn from them" command="extensa enrich FILE... --decisions ${file} -o DIR">
        The next run takes what you accepted as asserted, and never proposes what you rejected. Your
        files stay as they are.
      <//>
    </div>
    ${journal.done.length + journal.undone.length > 0 && html`<${History} />`}
    <div class="part">
      ${
        some
          ? html`<${DecisionList} />`
          : html`<${Empty}>Nothing is decided yet. Start with the <a href="#missing">missing types</a>.<//>`
      }
    </div>
  `;
}
