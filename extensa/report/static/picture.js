// The picture of one class's surroundings, with superclasses on the left.

const NODE = { width: 168, height: 40 };
const COLUMN_GAP = 56;
const BADGE = { width: 20, height: 20 };
/** How many subclasses are drawn at first, and how many more on each request. */
const CHILDREN = 7;
const PARENTS = 4;
const ANCESTORS = 3;
/** A picture is easy to take in up to four columns, and a few more edges than a tree has. */
const MAX_COLUMNS = 4;
const SPARE_LINKS = 3;

const URGENCY = Object.keys(VERDICTS);

/** Put what needs attention first, then what the data bears out, each by its evidence. */
function byInterest(some = []) {
  const rank = ({ verdict }) =>
    verdict === "untested" ? URGENCY.length : URGENCY.indexOf(verdict);
  return [...some].sort((a, b) => rank(a) - rank(b) || b.evidence - a.evidence);
}

/** Let the verdicts take turns, so that a few edges show both what is declared and what is new. */
function inTurns(some) {
  const taken = new Map();
  const turn = ({ verdict }) => {
    taken.set(verdict, (taken.get(verdict) ?? 0) + 1);
    return taken.get(verdict) + (verdict === "induced" ? some.length : 0);
  };
  const turns = byInterest(some).map((edge) => [turn(edge), edge]);
  return turns.sort(([a], [b]) => a - b).map(([, edge]) => edge);
}

/**
 * Choose the classes to draw around one: the ends of the `pinned` edge, its superclasses and
 * subclasses and, within `reach`, their own superclasses and subclasses where there is room.
 */
function surroundings(focus, pinned, pages, reach) {
  const shown = new Set([focus]);
  const add = (some, end, most) => {
    const fresh = new Set(
      inTurns(some)
        .map((edge) => edge[end])
        .filter((cls) => !shown.has(cls)),
    );
    const added = [...fresh].slice(0, Math.max(most, 0));
    added.forEach((cls) => shown.add(cls));
    return added;
  };
  const edgesOf = (some, side) => some.flatMap((cls) => cls[side] ?? []);
  if (pinned) shown.add(pinned.subject).add(pinned.object);
  const parents = add(focus.parents, "object", PARENTS * pages);
  const children = add(focus.children, "subject", CHILDREN * pages - (pinned ? 1 : 0));
  const room = () => CHILDREN + 2 - shown.size;
  if (reach > 0 && pinned) add(pinned.subject.parents, "object", 2);
  if (reach > 1) add(edgesOf(parents, "parents"), "object", ANCESTORS);
  if (reach > 2) add(edgesOf(children, "children"), "subject", room());
  if (reach > 0) add(edgesOf(parents, "children"), "subject", room());
  const hidden = (some = [], end) => some.filter((edge) => !shown.has(edge[end])).length;
  return {
    nodes: [...shown],
    links: edgesOf([...shown], "parents").filter((edge) => shown.has(edge.object)),
    hiddenParents: hidden(focus.parents, "object"),
    hiddenChildren: hidden(focus.children, "subject"),
  };
}

/** Lay out boxes and edges, with `spare` pixels for each column to grow by. */
function layOut({ nodes, links }, spare = 0) {
  const longest = Math.max(...nodes.map((cls) => cls.label.length));
  const wider = Math.min(spare * 0.8, Math.max(24, longest * 7.5 + 22 - NODE.width), 160);
  const ranksep = COLUMN_GAP + Math.min(spare - wider, 64);
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ rankdir: "RL", nodesep: 10, edgesep: 6, ranksep, marginx: 16, marginy: 16 });
  for (const cls of nodes) graph.setNode(String(cls.id), { ...NODE, width: NODE.width + wider });
  // A reversed axiom is placed as the data has it, so that its arrow points the wrong way.
  const placed = (edge, ends) => (edge.verdict === "reversed" ? [...ends].reverse() : ends);
  const keyOf = (edge) => {
    const [v, w] = placed(edge, [edge.subject.id, edge.object.id].map(String));
    return { v, w, name: String(edge.id) };
  };
  for (const edge of links) graph.setEdge(keyOf(edge), { ...BADGE, labelpos: "c" });
  dagre.layout(graph);
  const boxes = new Map(nodes.map((cls) => [cls, graph.node(String(cls.id))]));
  const routes = links.map((edge) => {
    const { x, y, points } = graph.edge(keyOf(edge));
    return { edge, x, y, points: placed(edge, points) };
  });
  attachToSides(routes, boxes);
  return { ...graph.graph(), boxes, routes };
}

/** Lay out the widest surroundings that are easy to take in, or else the nearest. */
function compose(focus, pinned, pages, room) {
  for (let reach = 3; ; reach -= 1) {
    const around = surroundings(focus, pinned, pages, reach);
    const tangled = around.links.length > around.nodes.length + SPARE_LINKS;
    if (reach > 0 && tangled) continue;
    const { width, boxes } = layOut(around);
    const columns = new Set([...boxes.values()].map((box) => box.x)).size;
    if (reach > 0 && columns > MAX_COLUMNS) continue;
    return { ...around, ...layOut(around, Math.max(0, room - width) / columns) };
  }
}

/** Move the ends of the routes to the facing sides of their boxes, side by side if they are few. */
function attachToSides(routes, boxes) {
  const ends = routes.flatMap(({ edge, points }) => [
    { box: boxes.get(edge.subject), point: points[0], next: points[1] },
    { box: boxes.get(edge.object), point: points.at(-1), next: points.at(-2) },
  ]);
  for (const box of boxes.values()) {
    for (const side of [-1, 1]) {
      const fan = ends
        .filter((end) => end.box === box && Math.sign(end.next.x - box.x) === side)
        .sort((a, b) => a.next.y - b.next.y);
      const gap = fan.length > 4 ? 0 : 9;
      fan.forEach(({ point }, index) => {
        point.x = box.x + (side * box.width) / 2;
        point.y = box.y + (index - (fan.length - 1) / 2) * gap;
      });
    }
  }
}

/** Join points with curves that leave and arrive level. */
function curve([first, ...rest]) {
  let from = first;
  const parts = rest.map((to) => {
    const middle = (from.x + to.x) / 2;
    const part = `C${middle},${from.y} ${middle},${to.y} ${to.x},${to.y}`;
    from = to;
    return part;
  });
  return `M${first.x},${first.y}${parts.join("")}`;
}

/** Let the keyboard press a part of the picture. */
const pressable = (action) => ({
  role: "button",
  tabindex: 0,
  onClick: action,
  onKeyDown: (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  },
});

function Link({ route: { edge, points, x, y }, selected, onSelect }) {
  const tip = points.at(-1);
  const back = Math.sign(points.at(-2).x - tip.x) * 7;
  const path = curve([...points.slice(0, -1), { x: tip.x + back, y: tip.y }]);
  const label = `${VERDICTS[edge.verdict].title}: ${inWords(edge)}`;
  return html`<g
    class="edge ${edge.verdict}"
    data-decided=${decisionOn(edge)}
    aria-label=${label}
    aria-pressed=${selected}
    ...${pressable(() => onSelect(edge))}
  >
    <title>${label}</title>
    <path class="halo" d=${path} />
    <path class="line" d=${path} />
    <path class="arrow" d="M${tip.x},${tip.y}l${back},-3.5v7z" />
    <g transform="translate(${x - 8},${y - 8})">
      <circle cx="8" cy="8" r="9.5" />
      <path class="glyph" d=${ICONS[edge.verdict]} />
    </g>
  </g>`;
}

const Box = ({ cls, box: { x, y, width, height }, focused, onFocusClass }) =>
  html`<foreignObject x=${x - width / 2} y=${y - height / 2} width=${width} height=${height}>
    <button
      class="node"
      title=${cls.name}
      aria-current=${focused}
      onClick=${() => onFocusClass(cls)}
    >
      <${Label} thing=${cls} clipped />
      <span class="detail">
        ${plural(cls.members, "member")}${cls.children && ` · ${count(cls.children.length)} below`}
      </span>
    </button>
  </foreignObject>`;

/** A picture shrinks this far to fit its frame, and then scrolls. */
const least = (length) => `${length * 0.8}px`;

function Picture({ focus, pinned, selected, onSelect, onFocusClass }) {
  const [asked, setAsked] = useState({});
  const frame = useRef();
  const [room, setRoom] = useState(0);
  useLayoutEffect(() => setRoom(frame.current.offsetWidth), []);
  const pages = asked.focus === focus ? asked.pages : 1;
  const { width, height, boxes, routes, hiddenParents, hiddenChildren } = useMemo(
    () => compose(focus, pinned, pages, room),
    [focus, pinned, pages, room],
  );

  useLayoutEffect(() => {
    const { clientWidth, clientHeight, scrollWidth, scrollHeight } = frame.current;
    const { x, y } = routes.find(({ edge }) => edge === selected) ?? boxes.get(focus);
    frame.current.scrollTo(
      (x / width) * scrollWidth - clientWidth / 2,
      (y / height) * scrollHeight - clientHeight / 2,
    );
  }, [boxes]);

  const drawn = new Set(routes.map(({ edge }) => edge.verdict));
  const undrawn = [
    hiddenParents && plural(hiddenParents, "more superclass", "more superclasses"),
    hiddenChildren && plural(hiddenChildren, "more subclass", "more subclasses"),
  ].filter(Boolean);
  return html`
    <div class="picture" ref=${frame}>
      <svg
        viewBox="0 0 ${width} ${height}"
        style=${{ maxWidth: `${width}px`, minWidth: least(width), minHeight: least(height) }}
        role="group"
        aria-label="The classes around ${focus.label}"
      >
        ${routes.map(
          (route) =>
            html`<${Link}
              key="edge ${route.edge.id}"
              route=${route}
              selected=${route.edge === selected}
              onSelect=${onSelect}
            />`,
        )}
        ${[...boxes].map(
          ([cls, box]) =>
            html`<${Box}
              key=${cls.id}
              cls=${cls}
              box=${box}
              focused=${cls === focus}
              onFocusClass=${onFocusClass}
            />`,
        )}
      </svg>
    </div>
    <div class="caption">
      <${Legend} verdicts=${URGENCY.filter((verdict) => drawn.has(verdict))} />
      ${
        undrawn.length > 0 &&
        html`<button class="link" onClick=${() => setAsked({ focus, pages: pages + 2 })}>
        ${undrawn.join(" and ")}
      </button>`
      }
    </div>
  `;
}

const Legend = ({ verdicts }) =>
  html`<ul class="legend" aria-label="Legend">
    ${verdicts.map(
      (verdict) =>
        html`<li title=${VERDICTS[verdict].meaning}>
          <svg class="edge ${verdict}" viewBox="0 0 26 4" aria-hidden="true">
            <path class="line" d="M0 2h26" />
          </svg>
          <${VerdictName} verdict=${verdict} />
        </li>`,
    )}
  </ul>`;
