// Which classes around one are drawn, and where. Superclasses go on the left.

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

/** Drop edges that have no verdict, if they pass by the focus and neither end hangs on them. */
function withoutClutter(links, focus, pinned) {
  const matters = (edge) =>
    edge.verdict !== "induced" || edge === pinned || [edge.subject, edge.object].includes(focus);
  const held = new Set(links.filter(matters).flatMap((edge) => [edge.subject, edge.object]));
  return links.filter((edge) => matters(edge) || !held.has(edge.subject) || !held.has(edge.object));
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
  const links = edgesOf([...shown], "parents").filter((edge) => shown.has(edge.object));
  const hidden = (some = [], end) => some.filter((edge) => !shown.has(edge[end])).length;
  return {
    nodes: [...shown],
    links: withoutClutter(links, focus, pinned),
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
