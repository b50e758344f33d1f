// Corrections in the browser's storage. docs/formats.md describes what is stored.

const PREFIX = 'llm-extract correction ';
const KINDS = /** @type {const} */ (['string', 'number', 'boolean']);

/** The browser's storage. What that refuses is held in memory, and tried again at each change. */
class Store {
  /** `null` stands for a removal. @type {Map<string, string | null>} */
  unstored = new Map();

  /** @param {string} key */
  get(key) {
    const held = this.unstored.get(key);
    return held === undefined ? Store.attempt(() => localStorage.getItem(key)) ?? null : held;
  }

  /** @param {string} key @param {string | null} value */
  set(key, value) {
    this.unstored.set(key, value);
    // A removal makes room, so it does not wait for its turn.
    if (value === null) Store.attempt(() => localStorage.removeItem(key));
    Store.attempt(() => {
      for (const [own, held] of this.unstored) {
        if (held !== null) localStorage.setItem(own, held);
        this.unstored.delete(own);
      }
    });
  }

  keys() {
    return Store.attempt(() => Object.keys(localStorage)) ?? [];
  }

  /** A browser throws if its storage is full, or switched off. @template T @param {() => T} use */
  static attempt(use) {
    try {
      return use();
    } catch {
      return undefined;
    }
  }
}

/**
 * A browser has room for about 5 million characters, so a leaf is one short text: the first letter of its kind,
 * its span if it has one, a colon, and its own text, such as `n12-20:1368.82`.
 * @param {Correction} correction
 */
function packed({ confirmed, value }) {
  /** @param {Value} part @returns {unknown} */
  const plain = part => {
    if (part?.kind === 'array') return part.items.map(plain);
    if (part?.kind === 'object') return Object.fromEntries(part.members.map(([key, member]) => [key, plain(member)]));
    return part && packedLeaf(part);
  };
  return JSON.stringify({ format: 2, confirmed, value: plain(value) });
}

/** @param {Leaf} leaf */
function packedLeaf({ kind, text, found }) {
  return `${kind[0]}${found?.span?.join('-') ?? ''}:${text}`;
}

/** A leaf that is as the model gave it gets its support back. @param {string} stored @param {Entry} entry @returns {Correction} */
function unpacked(stored, entry) {
  const originals = leavesOf(entry.value);
  const byPath = new Map(originals);
  const bySpan = new Map(originals.filter(([, { found }]) => found?.span).map(([, leaf]) => [packedLeaf(leaf), leaf]));
  /** @param {string} packing @param {string} path */
  const leaf = (packing, path) => {
    const [, letter, start, end, text = ''] = /^(.)(?:(\d+)-(\d+))?:(.*)$/s.exec(packing) ?? [];
    const kind = KINDS.find(one => one[0] === letter) ?? 'string';
    const here = byPath.get(path);
    const original = here?.text === text && (!start || packedLeaf(here) === packing) ? here : bySpan.get(packing);
    return leafOf(kind, text, original?.found ?? (start ? chosenAt([Number(start), Number(end)]) : null));
  };
  const { confirmed, value } = JSON.parse(stored);
  return { confirmed, value: fromPlain(value, leaf) };
}

/**
 * Where release 0.2.0 stored corrections of these records: for each record's key, the storage keys, the latest last.
 *
 * It stored them under a digest of all the results on its page, and a position. Those were the first so many of the
 * results here, or else the page that this one replaced said which they were.
 * @param {Store} store @param {Summary[]} records @param {Record<string, (string | null)[]>} replaced
 */
function releasedKeys(store, records, replaced) {
  const inOrder = records.toSorted((one, other) => one.position - other.position);
  const counts = new Map(inOrder.map(({ digest, position }) => [digest, position + 1]));
  const found = store.keys().flatMap(stored => {
    const [, digest = '', position] = /^llm-extract review ([0-9a-f]{64}) (\d+)$/.exec(stored) ?? [];
    const count = counts.get(digest.slice(0, 16));
    const key = count ? inOrder[Number(position)]?.key : replaced[digest]?.[Number(position)];
    return key ? [{ key, stored, recency: digest in replaced ? records.length + 1 : count ?? 0 }] : [];
  });
  /** @type {Map<string, string[]>} */
  const keys = new Map();
  for (const { key, stored } of found.sort((one, other) => one.recency - other.recency)) keys.set(key, [...keys.get(key) ?? [], stored]);
  return keys;
}
