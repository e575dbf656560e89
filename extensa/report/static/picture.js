// The picture of one class's surroundings.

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
