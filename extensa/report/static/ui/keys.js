// Reviewing by keyboard. The current row is the one that holds the focus.

import { redo, undo } from "../decisions/actions.js";
import { decisionOn } from "../decisions/current.js";
import { verb } from "../decisions/statements.js";
import { html } from "./html.js";

/** The attributes that let the keys reach a statement's row. */
export const reviewableRow = (statement, index) => ({
  "data-row": decisionOn(statement) ?? "open",
  "data-key": statement.key,
  tabindex: index === 0 ? 0 : -1,
});

const allRows = () => [...document.querySelectorAll("[data-row]")];
const currentRow = () =>
  document.activeElement.closest("[data-row]") ??
  document.querySelector("[data-row][aria-current]");

function take(row) {
  row?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
}

export const focusRow = (key) => take(allRows().find((row) => row.dataset.key === key));

function moveBy(step) {
  const rows = allRows();
  const index = Math.max(rows.indexOf(currentRow()) + step, 0);
  take(rows[index]);
  if (index >= rows.length - 2) document.querySelector(":has([data-row]) > [data-more]")?.click();
}

/** A statement that is shown outside the rows, in an element marked `data-statement`, comes first. */
function decideCurrent(decision) {
  const outside = document.activeElement.closest("[data-statement]");
  const holder = outside ?? currentRow() ?? document.querySelector("[data-statement]");
  const button = holder?.querySelector(`[data-decision=${decision}]`);
  if (!button) return;
  if (holder.matches("[data-row]")) moveBy(1);
  if (button.ariaPressed !== "true") button.click();
}

/** Moving repeats while a key is held. Nothing that changes a decision does. */
const unlessHeld = (action) => (event) => event.repeat || action(event);

const SHORTCUTS = {
  j: () => moveBy(1),
  k: () => moveBy(-1),
  a: unlessHeld(() => decideCurrent("accept")),
  r: unlessHeld(() => decideCurrent("reject")),
  u: unlessHeld(() => undo()),
  y: unlessHeld(redo),
  "/": () => document.querySelector("input[type=search]")?.focus(),
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return;
  let shortcut = SHORTCUTS[key.toLowerCase()];
  if (target.closest("input, textarea, select")) {
    // From a table's search box, these lead to its first row.
    const leaves = target.matches("[type=search]:not([role])") && /^(Enter|ArrowDown)$/.test(key);
    shortcut = leaves && (() => take(allRows()[0]));
  } else if (event.repeat && key === "Enter") {
    shortcut = () => {};
  } else if (target.closest("[data-row]")) {
    shortcut ??= { ArrowDown: SHORTCUTS.j, ArrowUp: SHORTCUTS.k }[key];
  }
  if (!shortcut) return;
  event.preventDefault();
  shortcut(event);
});

export const KeyHints = ({ stated }) =>
  html`<p class="keys">
    <span><kbd>J</kbd><kbd>K</kbd> move</span>
    <span><kbd>A</kbd> ${verb("accept", stated).toLowerCase()}</span>
    <span><kbd>R</kbd> ${verb("reject", stated).toLowerCase()}</span>
    <span><kbd>U</kbd> undo</span>
    <span><kbd>Y</kbd> redo</span>
  </p>`;
