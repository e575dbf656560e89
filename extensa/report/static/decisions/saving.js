// Under `extensa serve`, keeping the server's decisions file and the journal the same.

import { findings, served } from "../result/findings.js";
import { api } from "../result/server.js";
import { redraw } from "../ui/redraw.js";
import { journal, takeIn } from "./current.js";
import { isStated, keyOf, noteSource, statementOf } from "./statements.js";

const RETRY_MILLISECONDS = 5000;
/** Changes are sent in parts of about this many characters, to keep within the server's limit. */
const REQUEST_LENGTH = 400_000;

/**
 * The server's `file`, the `error` of the last attempt, a `version` that grows with the file, and
 * whether a new run has `replaced` the result that this page shows.
 */
export const saving = { file: "", error: "", version: 0, replaced: false };

async function send(entries) {
  let [changes, length] = [[], 0];
  for (const entry of entries) {
    changes.push(entry);
    length += JSON.stringify(entry).length;
    if (length < REQUEST_LENGTH && entry !== entries.at(-1)) continue;
    await api("decisions", { changes });
    [changes, length] = [[], 0];
  }
}

async function write() {
  while (journal.touched.size) {
    const { version } = journal;
    await send([...journal.touched.values()].map(({ entry }) => entry));
    if (journal.version === version) journal.append({ saved: true });
  }
}

async function read() {
  const { file, exists, result, decisions } = await api("decisions");
  Object.assign(saving, { file, replaced: result !== findings.id });
  noteSource(decisions);
  const listed = new Set(decisions.map(keyOf));
  const gone = [...journal.entries].filter(([key]) => !listed.has(key)).map(([, entry]) => entry);
  if (!exists && gone.length) {
    // The file went with its folder, and the browser's copy is the only one.
    await send(gone);
    return read();
  }
  takeIn([...decisions, ...gone.map((entry) => ({ ...entry, decision: null }))]);
}

let queue = Promise.resolve();
let retry;

function enqueue(work) {
  if (!served) return queue;
  queue = queue.then(async () => {
    clearTimeout(retry);
    try {
      await work();
      Object.assign(saving, { error: "", version: saving.version + 1 });
    } catch (error) {
      saving.error = error.message;
      retry = setTimeout(synchronise, RETRY_MILLISECONDS);
    }
    redraw();
  });
  return queue;
}

/** Write what is unsaved, and take in what another browser or a script has written. */
const synchronise = () =>
  enqueue(async () => {
    await read();
    await write();
  });

/** Write what is unsaved. The server then says which statements of a loaded file the source makes. */
export const save = () =>
  enqueue(async () => {
    const touched = [...journal.touched.values()];
    await write();
    if (touched.some(({ entry }) => isStated(statementOf(entry)) === undefined)) await read();
  });

synchronise();
addEventListener("focus", synchronise);
