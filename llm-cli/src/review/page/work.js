// The records, and what a person has done to them. The browser keeps that, so it outlasts a reload.

class Work {
  /** By the position of the record. @type {Map<number, Correction>} */
  corrections = new Map();
  /** Whether closing the page would lose something that no file has. */
  isUnsaved = false;
  /** @type {Index} */
  index = JSON.parse(byId('index').textContent);
  prefix = `llm-extract review ${this.index.digest} `;

  constructor() {
    this.withStorage(storage => {
      for (const [key, stored] of Object.entries(storage)) {
        if (key.startsWith(this.prefix)) this.corrections.set(Number(key.slice(this.prefix.length)), JSON.parse(stored));
      }
    });
  }

  /** A browser may refuse its storage, or run out of it. The page then warns before it closes. @param {(storage: Storage) => void} use */
  withStorage(use) {
    try {
      use(localStorage);
    } catch (error) {
      console.warn('Corrections are kept only until the page closes.', error);
    }
  }

  /** A fresh copy. @param {number} position @returns {Entry} */
  entry(position) {
    return JSON.parse(byId(`record-${position}`).textContent);
  }

  /** @param {Summary} summary */
  state({ position, state }) {
    const correction = this.corrections.get(position);
    return !correction ? state : correction.confirmed ? 'confirmed' : 'edited';
  }

  /** With no correction, the record is as the model left it. @param {number} position @param {Correction} [correction] */
  keep(position, correction) {
    if (correction) this.corrections.set(position, correction);
    else this.corrections.delete(position);
    this.isUnsaved = this.corrections.size > 0;
    this.withStorage(storage => {
      storage.removeItem(this.prefix + position);
      if (correction) storage.setItem(this.prefix + position, JSON.stringify(correction));
    });
  }

  /** In the order of the results. */
  confirmed() {
    return [...this.corrections].filter(([, { confirmed }]) => confirmed).sort(([one], [other]) => one - other);
  }

  download() {
    const lines = this.confirmed().map(([position, correction]) => {
      const entry = this.entry(position);
      return sample(entry, correction, this.index.schemas[entry.schema]).line;
    });
    const href = URL.createObjectURL(new Blob(lines, { type: 'application/jsonl' }));
    element('a', { href, download: 'samples.jsonl' }).click();
    this.isUnsaved = lines.length < this.corrections.size;
  }
}
