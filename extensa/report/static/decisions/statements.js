// A statement is what gets decided on. An entry is a decision as the decisions file holds it.

import { classNamed, findings, thing } from "../result/findings.js";
import { graphHas } from "../result/names.js";

const schemaAxiom = (words) => ({ title: "Schema axiom", keys: ["subject", "object"], words });

/** For each kind, the keys of its names in an entry, their roles, and the words after the first. */
export const KINDS = {
  type: { title: "Type", keys: ["entity", "class"], roles: ["entity", "class"], words: "as" },
  subclass: {
    title: "Subclass axiom",
    keys: ["subclass", "superclass"],
    roles: ["class", "class"],
    words: "under",
  },
  link: {
    title: "Link",
    keys: ["subject", "relation", "object"],
    roles: ["entity", "relation", "entity"],
    words: "",
  },
  domain: schemaAxiom("has the domain"),
  range: schemaAxiom("has the range"),
  disjoint: schemaAxiom("is disjoint with"),
  functional: schemaAxiom("is functional"),
  inverse: schemaAxiom("is the inverse of"),
  symmetric: schemaAxiom("is symmetric"),
  required: schemaAxiom("requires"),
  qualified: schemaAxiom("requires"),
};

/** Give an entry's kind, or nothing if it names no statement. Schema axioms state theirs. */
export const kindOf = (entry) =>
  Object.keys(KINDS).find(
    (kind) =>
      (KINDS[kind].roles || entry.kind === kind) &&
      KINDS[kind].keys.every((key) => typeof entry[key] === "string"),
  );

const namesOf = (entry) => KINDS[kindOf(entry)].keys.map((key) => entry[key]);

export const keyOf = (entry) => JSON.stringify([kindOf(entry), ...namesOf(entry)]);

/** Whether the graph has the things that an entry names, as `Decisions.resolve` judges it. */
export function applies(entry) {
  const [{ roles }, names] = [KINDS[kindOf(entry)], namesOf(entry)];
  if (roles) return roles.every((role, index) => graphHas(role, names[index]));
  return graphHas("class", names[0]) || graphHas("property", names[0]);
}

/**
 * Whether the source files make a statement, by its key. A patch acts on those files, and not on
 * the graph that a run amended with earlier decisions.
 */
const inSource = new Map();

/** Take note of entries that the result or the server has checked against the source. */
export function noteSource(entries) {
  for (const entry of entries) inSource.set(keyOf(entry), entry.stated);
}

noteSource(findings.decisions.decisions);

/** Give true or false, or undefined for a statement of a loaded file that this page lacks. */
export const isStated = ({ key }) => inSource.get(key);

/** Make a statement of things. Give `stated` if it is known whether the result's graph makes it. */
export function statement(kind, things, { stated, ...details } = {}) {
  const key = JSON.stringify([kind, ...things.map(({ name }) => name)]);
  if (stated !== undefined && !inSource.has(key)) inSource.set(key, stated);
  return { ...details, kind, things, key, subject: things[0], object: things.at(-1) };
}

/** Make the entry for a decision. A null decision takes an earlier one back. */
export function entryFor({ kind, things, entailed }, decision) {
  const { keys, roles } = KINDS[kind];
  return {
    ...(!roles && { kind }),
    ...Object.fromEntries(keys.map((key, index) => [key, things[index].name])),
    decision,
    labels: things.map(({ label }) => label),
    ...(entailed && { entailed }),
  };
}

/** Make one part of a statement. A class that the page holds comes with its edges. */
export const thingOf = (kind, index, name, label, more) =>
  (KINDS[kind].roles?.[index] ?? "class") === "class"
    ? classNamed(name, label)
    : thing(name, label, more);

const statementsOfEntries = new WeakMap();

export function statementOf(entry) {
  if (!statementsOfEntries.has(entry)) {
    const kind = kindOf(entry);
    const things = namesOf(entry).map((name, index) =>
      thingOf(kind, index, name, String(entry.labels?.[index] ?? name)),
    );
    statementsOfEntries.set(entry, statement(kind, things, { entailed: entry.entailed }));
  }
  return statementsOfEntries.get(entry);
}

export const wordsOf = ({ kind, equivalent }) => (equivalent ? "equivalent to" : KINDS[kind].words);

export function inWords(each) {
  const [first, ...others] = each.things.map(({ label }) => label);
  return [first, wordsOf(each), ...others].filter(Boolean).join(" ");
}

const WORDS = {
  stated: { accept: ["Keep", "Kept"], reject: ["Remove", "Removed"] },
  other: { accept: ["Accept", "Accepted"], reject: ["Reject", "Rejected"] },
};

export const verb = (decision, stated) => WORDS[stated ? "stated" : "other"][decision][0];

export const outcome = (decision, stated) =>
  decision ? WORDS[stated ? "stated" : "other"][decision][1] : "Undecided";

/** Say what a patch or the next run makes of a decision. */
export function effect(decision, stated) {
  if (stated === undefined) {
    return decision === "accept" ? "Is added if it is absent" : "Is removed if it is there";
  }
  if (decision === "accept") return stated ? "Stays in the graph" : "Is added";
  return stated ? "Is removed" : "Is never proposed again";
}
