// Numbers as words, and searching by words.

const count = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

/** Round to hundredths, but never up to a certainty that isn't there. */
const hundredths = (share) => (share < 1 ? Math.min(99, Math.round(share * 100)) : 100);
const percent = (share) => `${hundredths(share)}%`;
const decimal = (share) => (hundredths(share) / 100).toFixed(2);

const compareText = new Intl.Collator("en", { numeric: true, sensitivity: "base" }).compare;

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** What an entity or a class is found by. A full IRI counts only when one is typed. */
const searchText = (thing) => (thing.searchText ??= fold(`${thing.label} ${thing.short ?? ""}`));

/** Make a test of whether some entities and classes hold all the words of a query between them. */
function matcher(query) {
  const words = fold(query).split(/\s+/).filter(Boolean);
  const name = query.trim();
  return (...things) =>
    things.some((thing) => thing.name === name) ||
    words.every((word) => things.some((thing) => searchText(thing).includes(word)));
}

/** Count the items that share each key. */
function tally(items, keyOf) {
  const counts = new Map();
  for (const item of items) counts.set(keyOf(item), (counts.get(keyOf(item)) ?? 0) + 1);
  return counts;
}
