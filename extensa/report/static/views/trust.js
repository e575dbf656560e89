// How far to trust the degrees: the held-out measures, and each class's completeness.

import "chart.js";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { classes, findings } from "../result/findings.js";
import { countsBy, missing } from "../result/types.js";
import { address, linkTo } from "../ui/address.js";
import { html } from "../ui/html.js";
import { redraw } from "../ui/redraw.js";
import { Table } from "../ui/table.js";
import { count, decimal, matcher, percent, plural } from "../ui/text.js";
import { Meter, Named, Search } from "../ui/widgets.js";

const { Chart } = globalThis;

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
darkScheme.addEventListener("change", redraw);

/** Shares against degrees. A series has a `label`, `points`, a `colour` and a `style`. */
function ShareChart({ description, xTitle, series }) {
  const canvas = useRef();
  useEffect(() => {
    const page = getComputedStyle(canvas.current);
    const colour = (name) => page.getPropertyValue(`--${name}`);
    Chart.defaults.font.family = page.fontFamily;
    Chart.defaults.color = colour("muted");
    const axis = (step, format) => ({
      type: "linear",
      min: 0,
      max: 1,
      ticks: { stepSize: step, callback: format },
      grid: { color: colour("rule"), tickColor: "transparent" },
      border: { display: false },
    });
    const tooltip = ({ dataset, raw }) =>
      `${dataset.label}: ${percent(raw.y)}${raw.n ? ` (${plural(raw.n, "prediction")})` : ""}`;
    const chart = new Chart(canvas.current, {
      type: "line",
      data: {
        datasets: series.map(({ label, points, colour: name, style }) => ({
          label,
          data: points,
          borderColor: colour(name),
          backgroundColor: colour(name),
          borderWidth: 2,
          pointRadius: 3,
          clip: false,
          ...style,
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        layout: { padding: { top: 8, right: 8 } },
        interaction: { mode: "nearest", intersect: false },
        scales: {
          x: { ...axis(0.2, (value) => value.toFixed(1)), title: { display: true, text: xTitle } },
          y: axis(0.25, percent),
        },
        plugins: {
          legend: { position: "bottom", labels: { usePointStyle: true, boxHeight: 7 } },
          tooltip: {
            callbacks: { title: ([{ raw }]) => `${xTitle} ${decimal(raw.x)}`, label: tooltip },
          },
        },
      },
    });
    return () => chart.destroy();
  }, [darkScheme.matches]);
  return html`<div class="chart">
    <canvas ref=${canvas} role="img" aria-label=${description} />
  </div>`;
}

const numberColumn = (title, format, numberOf) => ({
  title,
  name: "number",
  cell: (row) => format(numberOf(row)),
});

const THRESHOLD_COLUMNS = [
  { title: "From degree", cell: (row) => row.degree.toFixed(2) },
  numberColumn("Predictions", count, (row) => row.predictions),
  numberColumn("Hidden", percent, (row) => row.hidden),
  numberColumn("Recall", percent, (row) => row.recall),
];

const binInWords = (bin) => `At degree ${decimal(bin.degree)}, ${percent(bin.observed)} were true.`;

function HeldOut({ quality }) {
  const thresholds = quality.thresholds.filter((row) => row.predictions && row.hidden !== null);
  const bins = quality.calibration.filter((bin) => bin.predictions);
  const points = (rows, key) =>
    rows.map((row) => ({ x: row.degree, y: row[key], n: row.predictions }));
  const fullest = Math.max(...bins.map((bin) => bin.predictions));
  const radii = bins.map((bin) => 1 + 7 * Math.sqrt(bin.predictions / fullest));
  return html`
    ${
      thresholds.length > 0 &&
      html`<div class="trio">
      <section class="card">
        <h3>Hidden types found</h3>
        <p class="muted">A higher threshold gives fewer, safer predictions.</p>
        <${ShareChart}
          description="Hidden types among the predictions, and recall, by threshold. The table of thresholds has the numbers."
          xTitle="From degree"
          series=${[
            {
              label: "Predictions that were hidden",
              colour: "accent",
              points: points(thresholds, "hidden"),
            },
            {
              label: "Recall",
              colour: "reversed",
              points: points(thresholds, "recall"),
              style: { borderDash: [6, 4], pointStyle: "rectRot", pointRadius: 4 },
            },
          ]}
        />
      </section>
      <section class="card">
        <h3>Calibration</h3>
        <p class="muted">
          Mean error ${quality.calibration_error.toFixed(3)}. Larger dots hold more predictions.
        </p>
        <${ShareChart}
          description=${bins.map(binInWords).join(" ")}
          xTitle="Degree"
          series=${[
            {
              label: "Found true",
              colour: "accent",
              points: points(bins, "observed"),
              style: { showLine: false, pointRadius: radii, pointHoverRadius: radii },
            },
            {
              label: "Ideal",
              colour: "muted",
              points: [0, 1].map((x) => ({ x, y: x })),
              style: { borderDash: [3, 4], borderWidth: 1, pointRadius: 0, pointStyle: "line" },
            },
          ]}
        />
      </section>
      <section class="card">
        <h3>Thresholds</h3>
        <p class="muted">The share that was hidden is a lower bound on precision in this test.</p>
        <${Table} label="Thresholds" columns=${THRESHOLD_COLUMNS} rows=${thresholds} />
      </section>
    </div>`
    }
  `;
}

const foundByClass = countsBy(missing, "cls");

const COMPLETENESS_COLUMNS = [
  {
    title: "Class",
    sort: "class",
    sortBy: (cls) => cls.label,
    cell: (cls) => html`<${Named} thing=${cls} />`,
  },
  {
    ...numberColumn("Asserted", count, (cls) => cls.members),
    first: "descending",
    hint: "The members that the graph asserts",
    sort: "members",
    sortBy: (cls) => cls.members,
  },
  {
    title: "Completeness",
    name: "wide share",
    sort: "completeness",
    sortBy: (cls) => cls.completeness,
    cell: (cls) => html`<${Meter} share=${cls.completeness} format=${percent} />`,
  },
  {
    title: "Candidates",
    hint: "Its rows in Missing types, of any degree",
    sort: "candidates",
    name: "number",
    first: "descending",
    sortBy: (cls) => foundByClass.get(cls) ?? 0,
    cell: (cls) =>
      foundByClass.has(cls) &&
      html`<a href=${linkTo("missing", { class: cls.name })}>${count(foundByClass.get(cls))}</a>`,
  },
];

function Completeness() {
  const { q: query = "" } = address.settings;
  const rows = useMemo(() => {
    const matches = matcher(query);
    return classes
      .filter((cls) => cls.completeness !== null && matches(cls))
      .sort((a, b) => b.members - a.members);
  }, [query]);
  return html`<section class="part">
    <h2>Completeness by class</h2>
    <p class="lead">
      The estimated share of each class’s true members that the graph asserts. The less complete a
      class, the likelier that a missing type is true.
    </p>
    <div class="card">
      <${Search} label="Search classes" />
      <${Table}
        label="Completeness"
        columns=${COMPLETENESS_COLUMNS}
        rows=${rows}
        setting="sort"
        size=${8}
        inputs=${[query]}
      />
      ${
        findings.counts.classes > classes.length &&
        html`<p class="cut">
        This page holds ${count(classes.length)} of ${count(findings.counts.classes)} classes.
        All of them are in <code>completeness.tsv</code>, in the result’s folder.
      </p>`
      }
    </div>
  </section>`;
}

export const Trust = () => html`
  <section class="part">
    <h2>How far to trust it</h2>
    <ul class="lead sentences">
      ${findings.trust.map((sentence) => html`<li>${sentence}</li>`)}
      ${!findings.quality && html`<li>No model was tested on this graph.</li>`}
    </ul>
    ${findings.quality && html`<${HeldOut} quality=${findings.quality} />`}
  </section>
  ${findings.completeness !== null && html`<${Completeness} />`}
`;
