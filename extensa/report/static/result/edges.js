// The declared and the induced subclass edges, as statements that their classes list.

import { statement } from "../decisions/statements.js";
import { classes, findings, rowsOf } from "./findings.js";

/** In the order in which they need a curator's attention. */
export const VERDICTS = {
  new: { title: "New", meaning: "The data implies it, and the ontology lacks it." },
  reversed: {
    title: "Reversed",
    meaning: "Declared this way round, but the data has it the other way.",
    declared: true,
  },
  unsupported: {
    title: "Unsupported",
    meaning: "Declared, but the data speaks against it.",
    declared: true,
  },
  untested: { title: "Untested", meaning: "Declared, and the data can’t say.", declared: true },
  confirmed: {
    title: "Confirmed",
    meaning: "Declared, and the data bears it out.",
    declared: true,
  },
  induced: {
    title: "Induced only",
    meaning: "In the data, but not proposed: already implied, or too weakly founded.",
  },
};

export const URGENCY = Object.keys(VERDICTS);

export const edges = rowsOf(findings.edges.rows).map(({ subclass, superclass, ...row }, id) => {
  const things = [classes[subclass], classes[superclass]];
  const stated = VERDICTS[row.verdict].declared ?? false;
  const edge = statement("subclass", things, { ...row, id, stated });
  edge.subject.parents.push(edge);
  edge.object.children.push(edge);
  return edge;
});

/** An equivalence is two edges, and one finding. */
export const listedEdges = edges.filter((edge) => edge.listed);

/** Find the edge from one class up to another. */
export const edgeBetween = (lower, upper) => lower?.parents?.find((edge) => edge.object === upper);
