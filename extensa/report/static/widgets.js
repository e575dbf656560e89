// Small pieces that every view uses. Values put into `html` become text, never markup.

const html = htm.bind(preact.h);
const { useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState } = preactHooks;

/** Strokes on a 16 × 16 grid. Each verdict has its own, so that none is told by colour alone. */
const ICONS = {
  new: "M8 4v8M4 8h8",
  reversed: "M4 5.8h8l-2-2M12 10.2H4l2 2",
  unsupported: "M5 5l6 6M11 5l-6 6",
  untested: "M5.9 6.1a2.1 2.1 0 1 1 3.2 1.8C8.4 8.3 8 8.6 8 9.3M8 12v.01",
  confirmed: "M4.2 8.4l2.6 2.6 5-5.6",
  induced: "M4 8.8c1.3-2.4 2.7-2.4 4-.8s2.7 1.6 4-.8",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.4 10.4l3.4 3.4",
  download: "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10",
  ascending: "M8 12V4M5 7l3-3 3 3",
  descending: "M8 4v8M5 9l3 3 3-3",
  onward: "M3 8h10M9 4l4 4-4 4",
};

const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${ICONS[name]} /></svg>`;

const Mark = ({ verdict }) =>
  html`<span class="mark ${verdict}" title=${VERDICTS[verdict].title}>
    <${Icon} name=${verdict} />
  </span>`;

const VerdictName = ({ verdict }) => html`<${Mark} verdict=${verdict} />${VERDICTS[verdict].title}`;

const Bar = ({ share }) =>
  html`<span class="bar" aria-hidden="true"><span style=${{ width: `${share * 100}%` }} /></span>`;

const Meter = ({ share, format = decimal }) =>
  html`<span class="meter">
    <span class="number">${format(share)}</span><${Bar} share=${share} />
  </span>`;

/** Let a text wrap between the parts of its identifiers. */
const wrappable = (text) =>
  text.split(/(?<=[._/])(?=\p{L})/u).flatMap((part) => [part, html`<wbr />`]);

/**
 * A thing's label. Of one that is a path, like `film.actor`, the last part stands out.
 * A `clipped` label keeps to one line, and its path gives way first.
 */
function Label({ thing: { label, name }, clipped }) {
  const cut = /\s/.test(label) ? 0 : label.search(/(?<=\w[./])[a-z][^./]{2,}$/);
  const [path, leaf] = cut > 0 ? [label.slice(0, cut), label.slice(cut)] : ["", label];
  const parts = (text) => (clipped ? text : wrappable(text));
  return html`<span class="label ${clipped ? "clipped" : ""}" title=${clipped ? label : name}>
    ${path && html`<span class="path">${parts(path)}</span>`}<b>${parts(leaf)}</b>
  </span>`;
}

/** An entity or a class by its label, above whatever tells it from others of that label. */
function Named({ thing, onClick }) {
  const detail = thing.description || (!thing.short?.endsWith(thing.label) && thing.short);
  const label = html`<${Label} thing=${thing} />`;
  return html`<span class="named" title=${thing.name}>
    ${
      onClick
        ? html`<button class="link" tabindex="-1" onClick=${onClick}>${label}</button>`
        : label
    }
    ${detail && html`<span class="detail" title=${detail}>${detail}</span>`}
  </span>`;
}

const Phrase = ({ statement: { kind, subject, object } }) =>
  html`<span class="phrase">
    <${Label} thing=${subject} /> ${LINK_WORDS[kind]} <${Label} thing=${object} />
  </span>`;

const Heading = ({ title, children }) =>
  html`<header class="heading">
    <h1>${title}</h1>
    <p>${children}</p>
  </header>`;

const Empty = ({ children }) => html`<p class="empty">${children}</p>`;

const Notes = ({ notes }) => notes.map((note) => html`<p class="notice">${note}</p>`);

const SearchBox = ({ label, value = "", ...rest }) =>
  html`<label class="search">
    <${Icon} name="search" />
    <input
      type="search"
      aria-label=${label}
      placeholder=${label}
      autocomplete="off"
      value=${value}
      ...${rest}
    />
  </label>`;

/** A drop-down list of [value, text] options. */
const Choice = ({ label, value = "", options, onChoose }) =>
  html`<select
    aria-label=${label}
    value=${value}
    onChange=${(event) => onChoose(event.target.value)}
  >
    ${options.map(([value, text]) => html`<option value=${value}>${text}</option>`)}
  </select>`;

/** Buttons to accept or reject a statement. Pressing the chosen one again takes it back. */
function Decision({ statement, compact }) {
  const chosen = decisionOn(statement);
  const button = (decision, icon, text) => {
    const pressed = chosen === decision;
    return html`<button
      class=${decision}
      data-decision=${decision}
      aria-pressed=${pressed}
      aria-label="${text} ${inWords(statement)}"
      title=${compact && text}
      onClick=${() => decide([statement], pressed ? undefined : decision)}
    >
      <${Icon} name=${icon} />${!compact && text}
    </button>`;
  };
  return html`<span class="decision">
    ${button("accept", "confirmed", statement.stated ? "Keep" : "Accept")}
    ${button("reject", "unsupported", statement.stated ? "Remove" : "Reject")}
  </span>`;
}

/** Run an asynchronous call whenever its inputs change, and give the state of the latest. */
function useAnswer(call, inputs) {
  const [state, setState] = useState({ waiting: true });
  useEffect(() => {
    const stop = new AbortController();
    const settle = (state) => stop.signal.aborted || setState(state);
    setState((state) => ({ answer: state.answer, waiting: true }));
    call(stop.signal).then(
      (answer) => settle({ answer }),
      (error) => settle({ error: error.message }),
    );
    return () => stop.abort();
  }, inputs);
  return state;
}

/** A search box that offers entities or classes as one types. */
function Finder({ label, suggest, onPick }) {
  const [query, setQuery] = useState("");
  const [active, setActive] = useState(0);
  const typed = query.trim();
  const { answer, error, waiting } = useAnswer(
    async (signal) => ({ typed, things: typed ? await suggest(typed, signal) : [] }),
    [typed],
  );
  const things = answer?.things ?? [];
  const excuse = waiting ? "Searching…" : (error ?? "No match");
  const pick = (thing) => {
    setQuery("");
    onPick(thing);
  };
  const onKeyDown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && things.length) {
      event.preventDefault();
      setActive((active + step + things.length) % things.length);
    } else if (event.key === "Enter" && typed) {
      // Enter may come before the suggestions for the last letters do.
      const current = answer?.typed === typed ? things : await suggest(typed).catch(() => []);
      if (current[active]) pick(current[active]);
    }
  };
  const onInput = (event) => {
    setQuery(event.target.value);
    setActive(0);
  };
  return html`<div class="finder">
    <${SearchBox}
      label=${label}
      value=${query}
      role="combobox"
      aria-expanded=${Boolean(typed)}
      aria-controls="suggestions"
      aria-activedescendant=${things.length ? `suggestion-${active}` : undefined}
      onInput=${onInput}
      onKeyDown=${onKeyDown}
    />
    <ul
      id="suggestions"
      role="listbox"
      hidden=${!typed}
      onMouseDown=${(event) => event.preventDefault()}
    >
      ${things.map(
        (thing, index) =>
          html`<li
            id="suggestion-${index}"
            role="option"
            aria-selected=${index === active}
            onClick=${() => pick(thing)}
          >
            <${Named} thing=${thing} />
          </li>`,
      )}
      ${!things.length && html`<li class="muted">${excuse}</li>`}
    </ul>
  </div>`;
}
