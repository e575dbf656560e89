// Reviewing by keyboard. The row in hand is the one that holds the focus.

/** The attributes that let the keys reach a statement's row. */
const reviewableRow = (statement, index) => ({
  "data-row": decisionOn(statement) ?? "open",
  tabindex: index === 0 ? 0 : -1,
});

const allRows = () => [...document.querySelectorAll("[data-row]")];
const rowInHand = () =>
  document.activeElement.closest("[data-row]") ??
  document.querySelector("[data-row][aria-current]");

function moveBy(step) {
  const rows = allRows();
  if (!rows.length) return;
  const index = rows.indexOf(rowInHand()) + step;
  const row = rows[Math.max(index, 0)];
  row?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
  if (index >= rows.length - 2) document.querySelector("[data-more]")?.click();
}

function decideInHand(decision) {
  const row = rowInHand();
  // An edge picked in the picture may have no row in the list. Its panel has the same buttons.
  const holder = row ?? document.querySelector(".evidence");
  const button = holder?.querySelector(`[data-decision=${decision}]`);
  if (!button) return;
  if (row) moveBy(1);
  if (button.ariaPressed !== "true") button.click();
}

const SHORTCUTS = {
  j: () => moveBy(1),
  k: () => moveBy(-1),
  a: (event) => event.repeat || decideInHand("accept"),
  r: (event) => event.repeat || decideInHand("reject"),
  u: () => undoDecision(),
  "/": () => document.querySelector("input[type=search]")?.focus(),
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, target } = event;
  let shortcut = SHORTCUTS[key.toLowerCase()];
  if (target.closest("input, textarea, select")) {
    // From a table's search box, these lead to its first row.
    const leaves = target.matches("[type=search]:not([role])") && /^(Enter|ArrowDown)$/.test(key);
    shortcut = leaves && (() => allRows()[0]?.focus());
  } else if (target.closest("[data-row]")) {
    shortcut ??= { ArrowDown: SHORTCUTS.j, ArrowUp: SHORTCUTS.k }[key];
  }
  if (!shortcut) return;
  event.preventDefault();
  shortcut(event);
});

const KeyHints = ({ stated }) =>
  html`<p class="keys">
    <span><kbd>J</kbd><kbd>K</kbd> move</span>
    <span><kbd>A</kbd> ${stated ? "keep" : "accept"}</span>
    <span><kbd>R</kbd> ${stated ? "remove" : "reject"}</span>
    <span><kbd>U</kbd> undo</span>
    <span><kbd>/</kbd> search</span>
  </p>`;
