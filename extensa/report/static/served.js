// The views that need `extensa serve` behind the page: looking up, describing and querying.

const TOP = 10;

/** Ask the server that the page came from, and turn any failure into a message. */
async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server doesn’t answer. Is extensa serve still running?");
  });
  if (response.ok) return response;
  throw new Error(isJson(response) ? (await response.json()).error : await response.text());
}

const isJson = (response) => /json/.test(response.headers.get("Content-Type"));

async function api(route, parameters, signal) {
  return (await request(`api/${route}?${new URLSearchParams(parameters)}`, { signal })).json();
}

const post = (path, type, body, signal, headers) =>
  request(path, { method: "POST", headers: { "Content-Type": type, ...headers }, body, signal });

/** Show the wait, the failure or the answer. */
function Awaited({ state: { answer, error, waiting }, children: show }) {
  if (waiting) return html`<p class="empty" role="status">Working…</p>`;
  return error ? html`<pre class="notice error" role="alert">${error}</pre>` : show(answer);
}

const classesByName = new Map(served ? classes.map((cls) => [cls.name, cls]) : []);
const classOf = (row) =>
  classesByName.get(row.class) ?? { name: row.class, label: row.class_label };
const entityOf = ({ entity, label, description }) => ({ name: entity, label, description });

async function suggestEntities(query, signal) {
  return (await api("search", { q: query, top: SUGGESTIONS }, signal)).rows.map(entityOf);
}

/** Reasons are asked for one row at a time, so that one of the server’s workers gives them all. */
let lastAsked = Promise.resolve();

function AskedReasons({ row: { subject, object } }) {
  const { answer, error } = useAnswer((signal) => {
    const ask = () => api("explain", { entity: subject.name, class: object.name }, signal);
    lastAsked = lastAsked.then(ask, ask);
    return lastAsked;
  }, []);
  if (!answer) return html`<span class="muted">${error ?? "…"}</span>`;
  return html`<${Reasons} reasons=${answer.rows.map((row) => row.reason)} />`;
}

function Entity({ name }) {
  const state = useAnswer(
    (signal) =>
      Promise.all([
        api("entity", { entity: name }, signal),
        api("complete", { entity: name, top: TOP }, signal),
      ]),
    [name],
  );
  const { class: cls, degree, support, reason, decision } = TYPE_COLUMNS;
  const why = { ...reason, cell: (row) => html`<${AskedReasons} row=${row} />` };
  const show = ([found, { rows }]) => {
    const subject = entityOf(found);
    const statements = (rows, stated) =>
      rows.map((row) => ({
        ...row,
        id: row.class,
        kind: "type",
        subject,
        object: classOf(row),
        stated,
      }));
    return html`
      <section class="part">
        <h2>${subject.label}</h2>
        <p class="lead">${subject.description} <span class="detail">${subject.name}</span></p>
        <h3>Types that it may be missing</h3>
        <${Table}
          label="Candidate types"
          columns=${[cls, degree, support, why, decision]}
          rows=${statements(rows, false)}
          reviewable
        />
      </section>
      ${
        found.types.length > 0 &&
        html`<section class="part">
        <h3>Types that the graph asserts</h3>
        <${Table}
          label="Asserted types"
          columns=${[cls, support, decision]}
          rows=${statements(found.types, true)}
          reviewable
        />
      </section>`
      }
    `;
  };
  return html`<${Awaited} state=${state}>${show}<//>`;
}

function Described({ text }) {
  const state = useAnswer(
    async (signal) => {
      const body = JSON.stringify({ text, top: TOP });
      return (await post("api/complete", "application/json", body, signal)).json();
    },
    [text],
  );
  const show = ({ rows }) =>
    html`<section class="part">
      <h2>Likely types</h2>
      <${Table}
        label="Likely types"
        columns=${[TYPE_COLUMNS.class, { ...TYPE_COLUMNS.degree, name: "wide share" }]}
        rows=${rows.map((row) => ({ ...row, object: classOf(row) }))}
      />
    </section>`;
  return html`<${Awaited} state=${state}>${show}<//>`;
}

/** A text area that Ctrl+Enter or a button submits. */
function Editor({ view, label, action, onSubmit, ...rest }) {
  const { draft = "" } = settings[view] ?? {};
  const submit = (event) => {
    event.preventDefault();
    if (draft.trim()) onSubmit(draft);
  };
  const onKeyDown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event);
  };
  return html`<form class="editor" onSubmit=${submit}>
    <textarea
      aria-label=${label}
      value=${draft}
      onInput=${(event) => configure(view, { draft: event.target.value })}
      onKeyDown=${onKeyDown}
      ...${rest}
    />
    <button class="button primary" disabled=${!draft.trim()}>${action}</button>
  </form>`;
}

function LookUp() {
  const { entity, text } = settings.lookup ?? {};
  return html`
    <${Heading} title="Look up">The types of any entity, in the graph or not.<//>
    <div class="pair">
      <section class="card">
        <h3>An entity in the graph</h3>
        <${Finder}
          label="Find an entity"
          suggest=${suggestEntities}
          onPick=${({ name }) => configure("lookup", { entity: name, text: null })}
        />
      </section>
      <section class="card">
        <h3>A new entity</h3>
        <${Editor}
          view="lookup"
          label="Description"
          placeholder="Paste a description"
          rows="2"
          action="Find its types"
          onSubmit=${(text) => configure("lookup", { entity: null, text })}
        />
      </section>
    </div>
    ${entity && html`<${Entity} key=${entity} name=${entity} />`}
    ${text && html`<${Described} text=${text} />`}
  `;
}

function Solutions({ results: { head, results } }) {
  const term = ({ type, value } = {}) => {
    if (type === "uri") return html`<span title=${value}>${shorten(value)}</span>`;
    return type === "triple" ? JSON.stringify(value) : value;
  };
  const columns = head.vars.map((name) => ({
    title: name,
    cell: ({ binding }) => term(binding[name]),
  }));
  return html`
    <p class="status"><b>${plural(results.bindings.length, "row")}</b></p>
    <${Table}
      label="Results"
      columns=${columns}
      rows=${results.bindings.map((binding) => ({ binding }))}
    />
  `;
}

function QueryAnswer({ asked }) {
  const state = useAnswer(
    async (signal) => {
      const headers = { Accept: "application/sparql-results+json, text/turtle" };
      const response = await post(
        "sparql",
        "application/sparql-query",
        asked.query,
        signal,
        headers,
      );
      return isJson(response) ? response.json() : response.text();
    },
    [asked],
  );
  const show = (answer) =>
    answer.results
      ? html`<${Solutions} results=${answer} />`
      : html`<pre class="card">${String(answer.boolean ?? answer)}</pre>`;
  return html`<${Awaited} state=${state}>${show}<//>`;
}

function Sparql() {
  const info = useAnswer((signal) => api("info", {}, signal), []);
  const { asked } = settings.sparql ?? {};
  const run = (query) => configure("sparql", { draft: query, asked: { query } });
  const show = ({ examples }) => html`
    <div class="toolbar filters" role="group" aria-label="Examples">
      ${examples.map(
        ({ title, query }) =>
          html`<button aria-pressed=${query === asked?.query} onClick=${() => run(query)}>
            ${title}
          </button>`,
      )}
    </div>
    <${Editor}
      view="sparql"
      label="Query"
      class="code"
      placeholder="Choose an example, or write a query. Ctrl+Enter runs it."
      rows="10"
      wrap="off"
      spellcheck=${false}
      action="Run"
      onSubmit=${run}
    />
    ${asked && html`<${QueryAnswer} asked=${asked} />`}
  `;
  return html`
    <${Heading} title="SPARQL">
      Query the source and the results together. <code>xt:</code> and the source’s prefixes are
      declared for you.
    <//>
    <${Awaited} state=${info}>${show}<//>
  `;
}
