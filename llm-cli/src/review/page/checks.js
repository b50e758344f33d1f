// What is wrong with a value, by its schema in the form that the library writes. A test holds this to `parse_repair`.

/** @type {Record<string, string>} */
const TYPE_NAMES = { string: 'text', integer: 'whole number', boolean: 'yes or no', array: 'list', object: 'fields' };
/** Each keyword that bounds a number, the orders against its bound that break it, and its words. */
const BOUNDS = /** @type {const} */ ([
  ['minimum', [-1], 'at least'],
  ['exclusiveMinimum', [-1, 0], 'more than'],
  ['maximum', [1], 'at most'],
  ['exclusiveMaximum', [1, 0], 'less than'],
]);

/** @param {Value} value @param {Schema} schema @param {Schema} root */
function problemsOf(value, schema, root) {
  return new Checker(root, new Checker(root)).check(value, schema, '');
}

class Checker {
  /** Without these, a choice inside itself would be tried in every combination. @type {Map<Value, Map<Schema, Problem[]>>} */
  known = new Map();

  /**
   * A type refuses a key that it does not name, and a condition such as `if` does not. So each has its own checker.
   * @param {Schema} root @param {Checker} [conditions] Left out for the checker of conditions itself.
   */
  constructor(root, conditions) {
    this.root = root;
    /** @type {Checker} */
    this.conditions = conditions ?? this;
  }

  /** @param {Value} value @param {Schema | boolean} schema @param {string} path @returns {Problem[]} */
  check(value, schema, path) {
    if (typeof schema === 'boolean') return schema ? [] : [{ path, text: 'is not allowed here' }];
    if (!value) return this.checkAnew(value, schema, path);
    const known = this.known.get(value) ?? new Map();
    if (!known.has(schema)) known.set(schema, this.checkAnew(value, schema, path));
    this.known.set(value, known);
    return known.get(schema);
  }

  /** @param {Value} value @param {Schema} schema @param {string} path @returns {Problem[]} */
  checkAnew(value, schema, path) {
    const text = typeProblem(value, schema) || labelProblem(value, schema) || (value && limitProblem(value, schema));
    if (text && (!value || 'text' in value)) return [{ path, text }];
    const problems = [
      text ? [{ path, text }] : [],
      schema.$ref ? this.check(value, referredTo(schema.$ref, this.root) ?? true, path) : [],
      schema.anyOf ? this.choice(value, schema.anyOf, path) : [],
      value?.kind === 'array' ? this.items(value, schema, path) : [],
      value?.kind === 'object' ? this.members(value, schema, path) : [],
      this.conditions.rules(value, schema, path),
    ].flat();
    if (value?.kind !== 'object') return problems;
    return problems.concat(sumProblems(value, schema, this.root, path, problems));
  }

  /** The problems with the branch that fits best. @param {Value} value @param {Schema[]} branches @param {string} path */
  choice(value, branches, path) {
    /** A branch of another type, or with another tag, is not the one that was meant. @param {Problem[]} problems */
    const distance = problems => {
      const isOtherBranch = problems.some(({ text }) => text === OTHER_TYPE || text === OTHER_TAG);
      return problems.length + (isOtherBranch ? 1e6 : 0);
    };
    const outcomes = branches.map(branch => this.check(value, branch, path));
    return outcomes.reduce((best, other) => (distance(other) < distance(best) ? other : best));
  }

  /** @param {List} list @param {Schema} schema @param {string} path */
  items({ items }, schema, path) {
    const problems = items.flatMap((item, at) => this.check(item, schema.prefixItems?.[at] ?? schema.items ?? true, pathTo(path, at)));
    const firsts = new Map();
    for (const [at, item] of schema.uniqueItems ? items.entries() : []) {
      const first = firsts.get(canonical(item));
      if (first === undefined) firsts.set(canonical(item), at);
      else problems.push({ path: pathTo(path, at), text: `repeats row ${first + 1}` });
    }
    return problems;
  }

  /** @param {Members} object @param {Schema} schema @param {string} path */
  members(object, schema, path) {
    const lacking = (schema.required ?? []).filter(key => memberOf(object, key) === undefined);
    const others = schema.additionalProperties ?? (this.conditions === this || !schema.properties);
    const problems = object.members.flatMap(([key, member]) => {
      const inner = pathTo(path, key);
      const patterned = Object.entries(schema.patternProperties ?? {}).filter(([pattern]) => matches(pattern, key));
      const schemas = [propertyOf(schema, key) ?? [], patterned.map(([, one]) => one)].flat();
      const ofKey = this.check(leafOf('string', key), schema.propertyNames ?? true, inner);
      const ofValue = (schemas.length ? schemas : [others]).flatMap(one => this.check(member, one, inner));
      return ofValue.concat(ofKey.map(({ text }) => ({ path: inner, text: `has a key that ${text}` })));
    });
    return lacking.map(key => ({ path: pathTo(path, key), text: 'is required' })).concat(problems);
  }

  /** The keywords that combine schemas. @param {Value} value @param {Schema} schema @param {string} path @returns {Problem[]} */
  rules(value, schema, path) {
    /** @param {Schema | boolean} one */
    const fits = one => this.check(value, one, path).length === 0;
    const also = [...schema.allOf ?? []];
    if (schema.if !== undefined) also.push((fits(schema.if) ? schema.then : schema.else) ?? true);
    for (const [key, dependent] of Object.entries(schema.dependentSchemas ?? {})) {
      if (value?.kind === 'object' && memberOf(value, key) !== undefined) also.push(dependent);
    }
    const problems = also.flatMap(one => this.check(value, one, path));
    if (schema.not !== undefined && fits(schema.not)) problems.push({ path, text: 'is not allowed here' });
    if (!schema.oneOf) return problems;
    const isSeveral = schema.oneOf.filter(fits).length > 1;
    return problems.concat(isSeveral ? { path, text: 'fits several forms, and may fit only one' } : this.choice(value, schema.oneOf, path));
  }
}

const OTHER_TYPE = 'is of another type';
const OTHER_TAG = 'is not the one value that it may be';

/** @param {Value} value @param {Schema} schema */
function typeProblem(value, schema) {
  const types = [schema.type ?? ANY_TYPE].flat();
  if (!value) return types.includes('null') ? '' : 'is empty';
  if (value.kind !== 'number') return types.includes(value.kind) ? '' : OTHER_TYPE;
  if (types.includes('number')) {
    return Decimal.read(value.text) && Number.isFinite(Number(value.text)) ? '' : 'must be a number, such as 1200.5';
  }
  if (!types.includes('integer')) return OTHER_TYPE;
  if (!/^(0|-?[1-9]\d*)$/.test(value.text)) return 'must be a whole number, such as 1200';
  return BigInt(value.text) >= -(2n ** 63n) && BigInt(value.text) < 2n ** 64n ? '' : 'has too many digits';
}

/** @param {Value} value @param {Schema} schema */
function labelProblem(value, schema) {
  const labels = 'const' in schema ? [schema.const] : schema.enum;
  if (!labels) return '';
  const own = canonical(value);
  if (labels.some(label => canonical(fromPlain(label)) === own)) return '';
  return labels.length === 1 ? OTHER_TAG : 'is not one of the choices';
}

/** @param {NonNullable<Value>} value @param {Schema} schema */
function limitProblem(value, schema) {
  if (value.kind === 'array') return countProblem(value.items.length, schema.minItems, schema.maxItems, 'row');
  if (value.kind === 'object') return countProblem(value.members.length, schema.minProperties, schema.maxProperties, 'field');
  if (value.kind === 'boolean') return '';
  if (value.kind === 'number') return numberProblem(value.text, schema);
  const [format, allows] = FORMATS.get(formatOf(schema)) ?? [];
  if (allows && !allows(value.text)) return `must be ${format}`;
  if (schema.pattern && !matches(schema.pattern, value.text)) return `must match ${schema.pattern}`;
  return countProblem([...value.text].length, schema.minLength, schema.maxLength, 'character');
}

/** @param {string} text @param {Schema} schema */
function numberProblem(text, schema) {
  const number = Decimal.read(text);
  if (!number) return '';
  for (const [keyword, orders, words] of BOUNDS) {
    const bound = Decimal.read(String(schema[keyword]));
    if (bound && orders.some(order => order === number.compare(bound))) return `must be ${words} ${bound}`;
  }
  const unit = Decimal.read(String(schema.multipleOf));
  return unit && !number.isMultipleOf(unit) ? `must be a multiple of ${unit}` : '';
}

/** @param {number} count @param {number | undefined} min @param {number | undefined} max @param {string} noun */
function countProblem(count, min = 0, max = Infinity, noun) {
  if (count < min) return `needs at least ${counted(min, noun)}`;
  return count > max ? `takes at most ${counted(max, noun)}` : '';
}

/** The same text for equal values, however their numbers are spelt and their keys ordered. @param {Value} value @returns {string} */
function canonical(value) {
  if (value?.kind === 'number') return String(Decimal.read(value.text) ?? value.text).replace(/(\.\d*?)0*$/, '$1').replace(/\.$/, '');
  if (value?.kind === 'array') return `[${value.items.map(canonical)}]`;
  if (value?.kind !== 'object') return toJson(value);
  return `{${value.members.map(([key, member]) => `${JSON.stringify(key)}:${canonical(member)}`).sort()}}`;
}
