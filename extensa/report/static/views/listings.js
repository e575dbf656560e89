// The views of the schema and of links, and the list of suggested superclasses.

import { useMemo, useState } from "preact/hooks";
import { KINDS } from "../decisions/statements.js";
import { VERDICTS } from "../result/edges.js";
import { served } from "../result/findings.js";
import { listings, useListing } from "../result/listings.js";
import { address } from "../ui/address.js";
import { Decision, Warning } from "../ui/decision.js";
import { html } from "../ui/html.js";
import { ReviewList } from "../ui/table.js";
import { capital, count, plural } from "../ui/text.js";
import {
  Choice,
  currentTab,
  DecisionChoice,
  Heading,
  Meter,
  Phrase,
  Search,
  Tabs,
  VerdictName,
  wrappable,
} from "../ui/widgets.js";
import { AskedReasons, TYPE_COLUMNS, typeColumns } from "./type-columns.js";

export const statementColumn = (title) => ({
  title,
  name: "statement",
  cell: (row) => html`<${Phrase} statement=${row} /><${Warning} statement=${row} />`,
});

const share = (title, key, hint) => ({
  title,
  hint,
  name: "share",
  cell: (row) => row[key] !== null && html`<${Meter} share=${row[key]} />`,
});

const why = (title, text) => ({
  title,
  name: "reason",
  cell: (row) => html`<div class="reasons">${text(row)}</div>`,
});

const DECISION = {
  ...TYPE_COLUMNS.decision,
  cell: (row) =>
    row.fixed
      ? html`<span class="detail">Edit this in your files</span>`
      : html`<${Decision} statement=${row} />`,
};

const examples = (title, labels) => labels && html`<p>${title}: ${labels}</p>`;

const axiomEvidence = ({ evidence, members, against, reason, supporting, opposing }) =>
  html`<details class="reasons">
    <summary>
      It holds for ${count(evidence)} of ${count(members)}, with${" "}
      ${plural(against, "counterexample")}. <span class="link">Examples</span>
    </summary>
    <p>${capital(reason)}.</p>
    ${examples("For", supporting)}${examples("Against", opposing)}
  </details>`;

/** The reasons for a link take the server a while, so they come when they are asked for. */
function LinkReasons({ row }) {
  const [asked, setAsked] = useState(false);
  return html`<details onToggle=${() => setAsked(true)}>
    <summary class="link">Show the reasons</summary>
    ${asked && html`<${AskedReasons} row=${row} />`}
  </details>`;
}

const linkReasons = served ? [why("Why", (row) => html`<${LinkReasons} row=${row} />`)] : [];

/** For each list, its `title`, `meaning` and `columns`, and whether all or no rows are `stated`. */
const LISTS = {
  parents: {
    title: "Suggested superclasses",
    meaning: "These classes lack a sound superclass, and this is the most probable one.",
    stated: false,
    columns: [
      statementColumn("Axiom"),
      share("Probability", "probability", "The probability that the axiom is true"),
      why("Why", ({ reason }) => reason),
      DECISION,
    ],
  },
  axioms: {
    title: "Axioms",
    meaning: "Domains, ranges and other axioms: those declared, and those that the data implies.",
    columns: [
      statementColumn("Axiom"),
      {
        title: "Verdict",
        name: "kind",
        cell: ({ verdict }) =>
          html`<span class="verdict ${verdict}" title=${VERDICTS[verdict].meaning}>
            <${VerdictName} verdict=${verdict} />
          </span>`,
      },
      share("Degree", "degree", "The share of the cases that bear it out"),
      { title: "Evidence", name: "reason", cell: axiomEvidence },
      DECISION,
    ],
  },
  violations: {
    title: "Violations",
    meaning:
      "Statements of the graph that break an axiom which the rest bears out, the most certain first.",
    stated: true,
    columns: [
      statementColumn("Statement"),
      share("Certainty", "certainty", "An estimate of the probability that it is at fault"),
      why("Breaks", ({ breaks: [kind, subject, object], verdict }) =>
        wrappable(
          `${subject} ${KINDS[kind].words} ${object} (${verdict === "new" ? "proposed" : "declared"})`,
        ),
      ),
      DECISION,
    ],
  },
  clashes: {
    title: "Excluded types",
    meaning: "Each is disjoint with a type that the entity has. Only the asserted ones were kept.",
    columns: [
      statementColumn("Type"),
      why("Why", ({ status, held_label }) => `${capital(status)}, but excluded by ${held_label}.`),
      DECISION,
    ],
  },
  missing_links: {
    title: "Missing links",
    meaning: "Links that the graph doesn’t assert. The degree is the probability that one is true.",
    stated: false,
    columns: [
      statementColumn("Link"),
      ...typeColumns("degree", "support"),
      ...linkReasons,
      DECISION,
    ],
  },
  suspect_links: {
    title: "Suspect links",
    meaning: "Links that the graph asserts, but that fit badly with the rest of it.",
    stated: true,
    columns: [statementColumn("Link"), ...typeColumns("lowSupport"), ...linkReasons, DECISION],
  },
};

/** Give the [name, title, size] of those lists that have rows. */
export const tabsOf = (...names) =>
  names
    .filter((name) => listings[name]?.total)
    .map((name) => [name, LISTS[name].title, listings[name].total]);

export const SCHEMA_TABS = tabsOf("axioms", "violations", "clashes");
export const LINK_TABS = tabsOf("missing_links", "suspect_links");

export function Listing({ name }) {
  const [list, { title, meaning, columns, stated }] = [listings[name], LISTS[name]];
  const { q, group, decided } = address.settings;
  const { cut, ...found } = useListing(list, { q, group, decided });
  const groups = useMemo(
    () => [
      ["", "All"],
      ...[...list.groups].map(([each, n]) => [each, `${capital(each)} (${count(n)})`]),
    ],
    [list],
  );
  return html`
    <p class="lead">${meaning}</p>
    <div class="toolbar">
      <${Search} label="Search" />
      ${groups.length > 2 && html`<${Choice} label="Group" setting="group" options=${groups} />`}
      <${DecisionChoice} stated=${stated} />
    </div>
    ${
      cut &&
      html`<p class="cut notice">
        This page holds <b>${count(cut.held)} of the ${count(cut.inResult)}</b> rows${group && " of this filter"}.
        For all of them, run <code>extensa serve DIR</code>, or see <code>${list.source}</code>.
      </p>`
    }
    <${ReviewList} label=${title} columns=${columns} list=${found} stated=${stated} />
  `;
}

function Listings({ title, tabs }) {
  const name = currentTab(tabs);
  return html`
    <${Heading} title=${title} />
    <${Tabs} tabs=${tabs} />
    <${Listing} key=${name} name=${name} />
  `;
}

export const Schema = () => html`<${Listings} title="Schema" tabs=${SCHEMA_TABS} />`;
export const Links = () => html`<${Listings} title="Links" tabs=${LINK_TABS} />`;
