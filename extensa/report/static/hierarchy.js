// The view of the hierarchy: a list of edges, the picture, and one edge's evidence.

const SUGGESTIONS = 8;
/** Two labels with more characters than this between them make a sentence hard to read. */
const SENTENCE_LABELS = 44;

/** Give the classes that match a query: whole labels, then beginnings, then the largest. */
async function suggestClasses(query) {
  const matches = matcher(query);
  const typed = fold(query);
  const closeness = (cls) => {
    const label = fold(cls.label);
    return cls.name === query || cls.short === query
      ? 3
      : (label === typed) + label.startsWith(typed);
  };
  return classes
    .filter((cls) => matches(cls))
    .map((cls) => [closeness(cls), cls])
    .sort(([a, first], [b, second]) => b - a || second.members - first.members)
    .slice(0, SUGGESTIONS)
    .map(([, cls]) => cls);
}

const edgesAt = (cls) => [...byInterest(cls.parents), ...byInterest(cls.children)];

/** The settings that show one edge, and those that show one class with all its edges. */
const showingEdge = (edge) => ({ focus: edge.object, pinned: edge, selected: edge });
const showingClass = (cls) => ({
  focus: cls,
  pinned: null,
  selected: edgesAt(cls)[0],
  only: cls,
  verdict: "",
});

const Members = ({ title, hint, members }) => html`
  <dt title=${hint}>${title}</dt>
  <dd>
    <ul class="chips">
      ${members.map((id) => html`<li>${entities[id].label}</li>`)}
    </ul>
    ${!members.length && html`<span class="muted">No asserted member</span>`}
  </dd>
`;

const Inclusion = ({ share, part, whole }) =>
  html`<div class="inclusion">
    <p><b>${percent(share)}</b> of ${part} lies in ${whole}</p>
    <${Bar} share=${share} />
  </div>`;

function Evidence({ edge }) {
  const { subject, object, verdict } = edge;
  const ground = findings.edges.grounds[edge.ground];
  const [lower, upper] =
    subject.label.length + object.label.length > SENTENCE_LABELS
      ? ["the subclass", "the superclass"]
      : [subject, object].map((cls) => html`<${Label} thing=${cls} />`);
  const converse = { kind: "axiom", subject: object, object: subject, stated: false };
  return html`<section class="evidence" aria-label="Evidence">
    <header>
      <div>
        <h2><${Phrase} statement=${edge} /></h2>
        <p>
          <span class="verdict ${verdict}"><${VerdictName} verdict=${verdict} /></span>
          ${ground ? `${ground[0].toUpperCase()}${ground.slice(1)}.` : VERDICTS[verdict].meaning}
        </p>
      </div>
      <${Decision} statement=${edge} />
    </header>
    <div class="sides">
      <div>
        <${Inclusion} share=${edge.degree} part=${lower} whole=${upper} />
        <${Inclusion} share=${edge.converse} part=${upper} whole=${lower} />
        <p class="detail">
          Evidence: ${plural(edge.evidence, "member")} in common, predicted ones included
        </p>
      </div>
      <dl>
        <${Members} title="For" members=${edge.supporting} hint="Members of both classes" />
        <${Members} title="Against" members=${edge.opposing} hint="Members of the subclass alone" />
      </dl>
    </div>
    ${
      verdict === "reversed" &&
      html`<footer>
      <p>The other way round: <${Phrase} statement=${converse} /></p>
      <${Decision} statement=${converse} />
    </footer>`
    }
  </section>`;
}

function EdgeList({ rows, selected, inputs, onSelect }) {
  const [shown, more] = usePart(rows, 50, inputs);
  return html`<div class="edges">
    <ol aria-label="Edges">
      ${shown.map(
        (edge, index) =>
          html`<li
            key=${edge.id}
            aria-current=${edge === selected || undefined}
            onfocusin=${() => edge === selected || onSelect(edge)}
            ...${reviewableRow(edge, index)}
          >
            <${Mark} verdict=${edge.verdict} />
            <span class="named">
              <${Label} thing=${edge.subject} clipped />
              <span class="detail under">under <${Label} thing=${edge.object} clipped /></span>
            </span>
            <span class="number" title="Inclusion">${decimal(edge.degree)}</span>
            <${Decision} statement=${edge} compact />
          </li>`,
      )}
    </ol>
    ${!rows.length && html`<${Empty}>No edges here.<//>`} ${more}
  </div>`;
}

function VerdictFilter({ rows, chosen, onChoose }) {
  const counts = useMemo(() => tally(rows, (edge) => edge.verdict), [rows]);
  const button = (verdict, number, content) =>
    html`<button aria-pressed=${chosen === verdict} onClick=${() => onChoose(verdict)}>
      ${content} <span class="number muted">${count(number)}</span>
    </button>`;
  return html`<div class="filters" role="group" aria-label="Verdict">
    ${button("", rows.length, "All")}
    ${URGENCY.filter((verdict) => counts.has(verdict)).map((verdict) =>
      button(verdict, counts.get(verdict), html`<${VerdictName} verdict=${verdict} />`),
    )}
  </div>`;
}

function HierarchyBrowser() {
  const { focus, pinned, selected, only, verdict } = {
    ...showingEdge(edges[0]),
    verdict: "",
    ...settings.hierarchy,
  };
  const set = (changes) => configure("hierarchy", changes);
  const scope = useMemo(() => (only ? edgesAt(only) : edges), [only]);
  const listed = (verdict) => scope.filter((edge) => !verdict || edge.verdict === verdict);
  const rows = useMemo(() => listed(verdict), [scope, verdict]);
  const show = (edge) => (only ? { ...showingEdge(edge), focus: only } : showingEdge(edge));
  return html`
    <div class="toolbar">
      <${Finder}
        label="Find a class"
        suggest=${suggestClasses}
        onPick=${(cls) => set(showingClass(cls))}
      />
      <${VerdictFilter}
        rows=${scope}
        chosen=${verdict}
        onChoose=${(verdict) => set({ verdict, ...(scope.length && show(listed(verdict)[0])) })}
      />
    </div>
    <div class="browser">
      <div class="card list">
        ${
          only &&
          html`<p class="scope">
          <span>Edges of <b>${only.label}</b></span>
          <button class="link" onClick=${() => set({ only: null })}>Show all</button>
        </p>`
        }
        <${EdgeList}
          rows=${rows}
          selected=${selected}
          inputs=${[rows]}
          onSelect=${(edge) => set(show(edge))}
        />
        <${KeyHints} />
      </div>
      <div class="card stage">
        <${Picture}
          focus=${focus}
          pinned=${pinned}
          selected=${selected}
          onSelect=${(edge) => set({ selected: edge })}
          onFocusClass=${(cls) => set(showingClass(cls))}
        />
        ${
          selected
            ? html`<${Evidence} edge=${selected} />`
            : html`<p class="evidence muted">This class has no edges.</p>`
        }
      </div>
    </div>
  `;
}

function Hierarchy() {
  const { total } = findings.edges;
  return html`
    <${Heading} title="Hierarchy">
      What the ontology declares and what the data implies. Arrows point to the superclass.
    <//>
    ${
      total > edges.length &&
      html`<p class="cut">
      This page holds ${count(edges.length)} of ${count(total)} edges. All of them are in${" "}
      <code>comparison.tsv</code> and <code>hierarchy.tsv</code>, in the result’s folder.
    </p>`
    }
    ${
      edges.length
        ? html`<${HierarchyBrowser} />`
        : html`<${Empty}>No subclass axioms are declared, and no class lies within another.<//>`
    }
  `;
}
