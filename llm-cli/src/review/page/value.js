// A value as a tree. A number stays the text that it was written as, so none is ever rounded.

/** @param {Leaf['kind']} kind @param {string} text @param {Found | null} found @returns {Leaf} */
function leafOf(kind, text, found = null) {
  return { kind, text, found };
}

/** What supports a value that a person took from the text. @param {Span | null} span @returns {Found} */
function chosenAt(span) {
  return { verdict: 'chosen', span, page: null, confidence: null, doubtful: false };
}

/** @param {string} path @param {string | number} step A key, or a position in a list. */
function pathTo(path, step) {
  if (typeof step === 'number') return `${path}[${step}]`;
  return path ? `${path}.${step}` : step;
}

/** @param {string} path @param {string} outer */
function isUnder(path, outer) {
  return path.startsWith(outer) && (!outer || /^($|[.[])/.test(path.slice(outer.length)));
}

/** A path for a person, who counts rows from 1: `rows[0].qty` is `rows, row 1, qty`. @param {string} path */
function nameOf(path) {
  const name = path.replace(/\[(\d+)\](\.?)/g, (_, at, dot) => `, row ${Number(at) + 1}${dot && ', '}`);
  return name.replace(/^, /, '') || 'value';
}

/** `undefined` if the key is absent. @param {Members} object @param {string} key */
function memberOf(object, key) {
  return object.members.find(([own]) => own === key)?.[1];
}

/** Each leaf with its path. @param {Value} value @returns {[string, Leaf][]} */
function leavesOf(value, path = '') {
  if (!value) return [];
  if (value.kind === 'array') return value.items.flatMap((item, at) => leavesOf(item, pathTo(path, at)));
  if (value.kind === 'object') return value.members.flatMap(([key, member]) => leavesOf(member, pathTo(path, key)));
  return [[path, value]];
}

/** @param {Value} value @returns {string} */
function toJson(value) {
  if (!value) return 'null';
  if (value.kind === 'array') return `[${value.items.map(toJson).join(',')}]`;
  if (value.kind !== 'object') return value.kind === 'string' ? JSON.stringify(value.text) : value.text;
  return `{${value.members.map(([key, member]) => `${JSON.stringify(key)}:${toJson(member)}`).join(',')}}`;
}

/** @param {string} json @returns {Value} */
function fromJson(json) {
  /** @param {string} _key @param {unknown} plain @param {{ source: string }} [context] */
  const keepDigits = (_key, plain, context) => {
    if (typeof plain !== 'number') return plain;
    if (!context) throw new Error('this browser is too old to read numbers exactly');
    return new Digits(context.source);
  };
  return fromPlain(JSON.parse(json, keepDigits));
}

/** A number as JSON spelt it. */
class Digits {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

/**
 * From what `JSON.parse` gives.
 * @param {unknown} plain @param {(text: string, path: string) => Leaf} fromText @returns {Value}
 */
function fromPlain(plain, fromText = text => leafOf('string', text), path = '') {
  if (plain === null || plain === undefined) return null;
  if (plain instanceof Digits) return leafOf('number', plain.text);
  if (typeof plain === 'string') return fromText(plain, path);
  if (typeof plain !== 'object') return leafOf(typeof plain === 'boolean' ? 'boolean' : 'number', String(plain));
  if (Array.isArray(plain)) return { kind: 'array', items: plain.map((item, at) => fromPlain(item, fromText, pathTo(path, at))) };
  const members = Object.entries(plain);
  return { kind: 'object', members: members.map(([key, member]) => [key, fromPlain(member, fromText, pathTo(path, key))]) };
}
