// The records, and what a person has done to them.
//
// A correction is stored under its record's key, and read anew whenever it is needed. So it outlasts a reload, it is
// found by a page that was written later, and it is the same in every tab.

class Work {
  /** @type {Index} */
  index = JSON.parse(byId('index').textContent);
  /** @type {Schema[]} */
  schemas = JSON.parse(byId('schemas').textContent, keepLargeIntegers);
  byKey = new Map(this.index.records.map(summary => [PREFIX + summary.key, summary]));
  store = new Store();
  released = releasedKeys(this.store, this.index.records, JSON.parse(byId('released').textContent));
  /** Whether each record that has a correction is confirmed. @type {Map<Summary, boolean>} */
  confirmations = new Map();
  /** Whether something has changed here that no file has. */
  isUnsaved = false;

  constructor() {
    for (const summary of this.index.records) {
      const earlier = this.released.get(summary.key)?.at(-1);
      if (earlier && this.stored(summary) === null) this.take(summary, JSON.parse(this.store.get(earlier) ?? ''));
      this.refresh(summary);
    }
  }

  /** A fresh copy. @param {Summary} summary @returns {Shown} */
  shown({ position }) {
    return JSON.parse(byId(`record-${position}`).textContent);
  }

  /** Its correction as it is stored. @param {Summary} summary */
  stored({ key }) {
    return this.store.get(PREFIX + key);
  }

  /** @param {Summary} summary */
  state(summary) {
    const isConfirmed = this.confirmations.get(summary);
    return isConfirmed === undefined ? summary.state : isConfirmed ? 'confirmed' : 'edited';
  }

  /** Looks at the storage again, where another tab may have written. @param {Summary} summary */
  refresh(summary) {
    const stored = this.stored(summary);
    if (stored === null) this.confirmations.delete(summary);
    else this.confirmations.set(summary, JSON.parse(stored).confirmed);
  }

  /** With `null`, the record is as the model left it. @param {Summary} summary @param {string | null} stored */
  keep(summary, stored) {
    this.store.set(PREFIX + summary.key, stored);
    for (const earlier of stored === null ? this.released.get(summary.key) ?? [] : []) this.store.set(earlier, null);
    this.refresh(summary);
    this.isUnsaved = this.confirmations.size > 0;
  }

  /** Keeps a correction from elsewhere. It stays confirmed only if Confirm would allow it. @param {Summary} summary @param {Correction} correction */
  take(summary, { value, confirmed }) {
    const { entry } = this.shown(summary);
    const isSound = entry.text !== null && outcomeOf({ value }, this.schemas[entry.schema]).problems.length === 0;
    this.keep(summary, packed({ value, confirmed: confirmed && isSound }));
  }

  /** Whether a record has a correction that says something else than a value. @param {Summary} summary @param {Value} value */
  differs(summary, value) {
    const stored = this.stored(summary);
    if (stored === null) return false;
    const { entry } = this.shown(summary);
    const [own, other] = [unpacked(stored, entry), { value }].map(one => canonical(outcomeOf(one, this.schemas[entry.schema]).value));
    return own !== other;
  }

  /** A line for each confirmed record, in the order of the results. */
  sampleLines() {
    const inOrder = this.index.records.toSorted((one, other) => one.position - other.position);
    return inOrder.flatMap(summary => {
      this.refresh(summary);
      const stored = this.state(summary) === 'confirmed' && this.stored(summary);
      if (!stored) return [];
      const { entry } = this.shown(summary);
      return [sampleLine(entry, outcomeOf(unpacked(stored, entry), this.schemas[entry.schema]).value)];
    });
  }
}

/** A schema's bound may be an integer that a float would round. @param {string} _key @param {unknown} value @param {{ source?: string }} [context] */
function keepLargeIntegers(_key, value, context) {
  return /^-?\d{16,}$/.test(context?.source ?? '') ? BigInt(context?.source ?? '') : value;
}
