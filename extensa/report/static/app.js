// The frame around the views. The address's fragment names the one that is shown.

const VIEWS = [
  { name: "overview", title: "Overview", View: Overview },
  { name: "missing", title: "Missing", more: " types", View: MissingTypes },
  { name: "suspect", title: "Suspect", more: " types", View: SuspectTypes },
  { name: "hierarchy", title: "Hierarchy", View: Hierarchy },
  served && { name: "lookup", title: "Look up", View: LookUp },
  served && { name: "sparql", title: "SPARQL", View: Sparql },
  { name: "decisions", title: "Decisions", View: Decisions },
].filter(Boolean);

const TOAST_MILLISECONDS = 5000;

function Toast() {
  const { message, history } = review;
  useEffect(() => {
    const timer = message && setTimeout(() => announce(""), TOAST_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [message, history.length]);
  return html`<div class="toast" role="status">
    ${
      message &&
      html`<p>
      <span>${message}</span>
      ${history.length > 0 && html`<button class="link" onClick=${undoDecision}>Undo</button>`}
    </p>`
    }
  </div>`;
}

function App() {
  const [, redraw] = useReducer((version) => version + 1, 0);
  useLayoutEffect(() => void listeners.add(redraw), []);
  const current = VIEWS.find(({ name }) => `#${name}` === location.hash) ?? VIEWS[0];
  useLayoutEffect(() => {
    scrollTo(0, 0);
    document
      .querySelector("nav [aria-current]")
      .scrollIntoView({ inline: "center", block: "nearest" });
  }, [current]);
  const { size } = review.entries;
  const badge = size > 0 && html`<span class="badge">${count(size)}</span>`;
  return html`
    <header class="top">
      <span class="brand">extensa</span>
      <nav aria-label="Views">
        ${VIEWS.map(
          ({ name, title, more }) =>
            html`<a href="#${name}" aria-current=${name === current.name ? "page" : undefined}>
              <span>${title}<span class="optional">${more}</span></span>
              ${name === "decisions" && badge}
            </a>`,
        )}
      </nav>
    </header>
    <main class=${current.name}>
      ${
        !review.saved &&
        html`<p class="notice error" role="alert">
        This browser won’t store decisions for this page. Download them before you close it.
      </p>`
      }
      <${current.View} />
    </main>
    <${Toast} />
  `;
}

addEventListener("hashchange", notify);
darkScheme.addEventListener("change", notify);
preact.render(html`<${App} />`, document.getElementById("app"));
