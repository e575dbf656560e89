// The views of missing types and of suspect types.

import { useMemo } from "preact/hooks";
import { acceptAll, announce } from "../decisions/actions.js";
import { verb } from "../decisions/statements.js";
import { classesByName, findings } from "../result/findings.js";
import { countsBy, missing, suspect, useTypes } from "../result/types.js";
import { address } from "../ui/address.js";
import { html } from "../ui/html.js";
import { ReviewList } from "../ui/table.js";
import { capital, compareText, count, tally } from "../ui/text.js";
import { Choice, DecisionChoice, Empty, Heading, once, Search, shellWord } from "../ui/widgets.js";
import { typeColumns } from "./type-columns.js";

function classOptions(list) {
  const counts = [...countsBy(list, "cls")];
  const namesakes = tally(counts, ([{ label }]) => label);
  const text = ({ label, short }) => (namesakes.get(label) > 1 ? `${label} · ${short}` : label);
  counts.sort(([a], [b]) => compareText(a.label, b.label));
  return [
    ["", "All classes"],
    ...counts.map(([cls, n]) => [cls.name, `${text(cls)} (${count(n)})`]),
  ];
}

function originOptions(list) {
  const counts = [...countsBy(list, "origin")];
  return [
    ["", "Any kind"],
    ...counts.map(([origin, n]) => [origin, `${capital(origin)} (${count(n)})`]),
  ];
}

/** Say what the page lacks of a filter, and how to get it. */
function Cut({ cut: { held, inResult }, list, filter }) {
  const cls = classesByName.get(filter.class);
  const threshold = list === missing && filter.bound;
  const options = [
    cls && ` --class ${shellWord(cls.short)}`,
    (threshold || !cls) && ` --threshold ${threshold || 0}`,
  ];
  const narrowed = filter.class || filter.origin || filter.bound;
  return html`<p class="cut notice">
    This page holds <b>${count(held)} of the ${count(inResult)}</b> rows${narrowed && " of this filter"}.
    For all of them, run <code>extensa serve DIR</code>, or write a page with${" "}
    <code>extensa report DIR${options} -o more.html</code>.
  </p>`;
}

function TypeReview({ list, label, columns, stated = false, bound: { name, any, each } }) {
  const bound = list.bounds.includes(Number(address.settings.bound)) ? address.settings.bound : "";
  const filter = { ...address.settings, bound };
  const { undecided, cut, all, ...found } = useTypes(list, filter, columns);
  const [classes, origins] = useMemo(() => [classOptions(list), originOptions(list)], [list]);
  const bounds = [["", any], ...list.bounds.map((value) => [value, `${each} ${value}`])];
  const filtered = filter.q || filter.class || filter.origin || bound || filter.decided;
  const acceptTheRest = () => all().then(acceptAll, (error) => announce(error.message));
  return html`
    <div class="toolbar">
      <${Search} label="Search entities and classes" />
      <${Choice} label="Class" setting="class" options=${classes} />
      ${origins.length > 2 && html`<${Choice} label="Kind" setting="origin" options=${origins} />`}
      <${Choice} label=${name} setting="bound" options=${bounds} />
      <${DecisionChoice} stated=${stated} />
    </div>
    ${cut && html`<${Cut} cut=${cut} list=${list} filter=${filter} />`}
    <${ReviewList} label=${label} columns=${columns} list=${found} setting="sort" stated=${stated}>
      ${
        filtered &&
        undecided > 1 &&
        html`<button class="link" onClick=${once(acceptTheRest)}>
          ${verb("accept", stated)} the ${count(undecided)} undecided
        </button>`
      }
    <//>
  `;
}

const Nothing = ({ children }) =>
  html`<${Empty}>${children} ${findings.notes.learning.join(" ")}<//>`;

export const MissingTypes = () => html`
  <${Heading} title="Missing types">
    Types that the graph doesn’t assert. The <b>degree</b> is the probability that one is true. The${" "}
    <b>support</b> is how likely this graph is to assert it, judging by everything else.
  <//>
  ${
    missing.total
      ? html`<${TypeReview}
          list=${missing}
          label="Missing types"
          columns=${typeColumns("entity", "class", "degree", "support", "reason", "decision")}
          bound=${{ name: "Least degree", any: "Any degree", each: "Degree from" }}
        />`
      : html`<${Nothing}>No missing types were found.<//>`
  }
`;

export const SuspectTypes = () => html`
  <${Heading} title="Suspect types">
    Types that the graph asserts, but that fit badly with everything else about the entity. The most
    suspect come first. Some will be wrong, and some only unusual.
  <//>
  ${
    suspect.total
      ? html`<${TypeReview}
          list=${suspect}
          label="Suspect types"
          columns=${typeColumns("entity", "class", "lowSupport", "reason", "decision")}
          bound=${{ name: "Greatest support", any: "Any support", each: "Support up to" }}
          stated
        />`
      : html`<${Nothing}>No type looks suspect.<//>`
  }
`;
