// Declared sums, worked out as `llm-core/src/shape/sum` does. A test holds the two to the same cases.

/** A model drops the zeros of `119.00`. So up to this many places, the operands say how a field was printed. */
const CENT_PLACES = 2;
/** Thrown where a formula has no result that could be checked. */
const UNKNOWN = Symbol('unknown');

/**
 * The sums of an object that do not hold. One that reads an invalid value is not checked.
 * @param {Members} object @param {Schema} schema @param {Schema} root @param {string} path
 * @param {Problem[]} others What else is wrong in the object.
 * @returns {Problem[]}
 */
function sumProblems(object, schema, root, path, others) {
  /** @param {string} key */
  const isInvalid = key => others.some(other => !other.isSum && isUnder(other.path, pathTo(path, key)));
  return Object.entries(schema.properties ?? {}).flatMap(([key, property]) => {
    const texts = [property, ...asSchema(property).allOf ?? []].flatMap(one => asSchema(one)['x-equals'] ?? []);
    return texts.flatMap(text => {
      const formula = parseFormula(text);
      if (isInvalid(key) || operandsOf(formula).some(([first]) => isInvalid(first))) return [];
      const computed = new Evaluator({ value: object, schema }, root).differenceAt(key, formula);
      return computed ? [{ path: pathTo(path, key), text: `must equal ${text}, which is ${computed}`, isSum: true }] : [];
    });
  });
}

class Evaluator {
  /** Whether something other than a literal was present. */
  hasOperand = false;

  /** @param {Place} record @param {Schema} root */
  constructor(record, root) {
    this.record = record;
    this.root = root;
  }

  /** The formula's result, if the field is another number. @param {string} key @param {Formula} formula */
  differenceAt(key, formula) {
    try {
      const field = this.follow([key]);
      const stated = field.value && Evaluator.printed(field.value);
      const result = stated && this.amount(formula);
      if (!stated || !result || !this.hasOperand) return null;
      const isWhole = formsOf(field.schema, this.root).every(({ type }) => type === 'integer' || type === 'null');
      const places = isWhole ? 0 : Math.max(stated.places, Math.min(result.places, CENT_PLACES));
      const computed = result.value.rounded(places, 'away from zero');
      const holds = [computed, result.value.rounded(places, 'to even')].some(one => one.compare(stated.value) === 0);
      return holds ? null : computed;
    } catch (error) {
      if (error === UNKNOWN) return null;
      throw error;
    }
  }

  /** `null` is a value that is absent. @param {Formula} formula @param {number} [row] @returns {Amount | null} */
  amount(formula, row) {
    if ('number' in formula) return { value: formula.number, places: formula.number.printedPlaces() };
    if ('rows' in formula) return this.rows(formula.rows);
    if ('factors' in formula) return this.product(formula.factors, row);
    if ('added' in formula) return this.terms(formula.added, formula.taken, row);
    const { value } = this.follow(formula.keys, row);
    this.hasOperand ||= Boolean(value);
    return value && Evaluator.printed(value);
  }

  /** @param {Formula} inner @returns {Amount | null} */
  rows(inner) {
    const list = operandsOf(inner).map(keys => this.follow(keys).value).find(value => value?.kind === 'array');
    if (!list) return null;
    if (list.items.length) return Evaluator.total(list.items.map((_, row) => this.amount(inner, row)));
    this.hasOperand = true;
    return { value: new Decimal(0n, 0), places: 0 };
  }

  /** @param {Formula[]} addedTerms @param {Formula[]} takenTerms @param {number} [row] */
  terms(addedTerms, takenTerms, row) {
    const added = Evaluator.total(addedTerms.map(term => this.amount(term, row)));
    const taken = Evaluator.total(takenTerms.map(term => this.amount(term, row)));
    // In `total - paid`, an absent total is not zero: there is nothing to take from.
    if (!added && taken && addedTerms.length) throw UNKNOWN;
    return Evaluator.total([added, taken && { ...taken, value: taken.value.negated() }]);
  }

  /**
   * A product is printed like its largest factor: the others are counts and rates.
   * @param {Formula[]} factors @param {number} [row] @returns {Amount}
   */
  product(factors, row) {
    const amounts = factors.flatMap(factor => this.amount(factor, row) ?? []);
    if (amounts.length < factors.length) throw UNKNOWN;
    const largest = amounts.reduce((one, other) => (other.value.magnitude().compare(one.value.magnitude()) > 0 ? other : one));
    return { value: amounts.map(({ value }) => value).reduce((one, other) => one.times(other)), places: largest.places };
  }

  /** Where keys lead from the record. With no `row`, the way ends at a list. @param {string[]} keys @param {number} [row] */
  follow(keys, row) {
    let { value, schema } = this.record;
    for (const key of keys) {
      if (value?.kind !== 'object') return { value: null, schema };
      const properties = formsOf(schema, this.root).map(form => propertyOf(form, key));
      schema = asSchema(properties.find(Boolean));
      const member = memberOf(value, key);
      value = member === undefined ? fromPlain(schema.default) : member;
      if (value?.kind !== 'array') continue;
      if (row === undefined) break;
      schema = asSchema(formsOf(schema, this.root).find(form => form.items)?.items);
      value = value.items[row];
    }
    return { value, schema };
  }

  /** @param {NonNullable<Value>} leaf @returns {Amount} */
  static printed(leaf) {
    const value = 'text' in leaf && Decimal.read(leaf.text);
    if (!value) throw UNKNOWN;
    return { value, places: value.printedPlaces() };
  }

  /** @param {(Amount | null)[]} amounts */
  static total(amounts) {
    return amounts.reduce((one, other) => {
      if (!one || !other) return one ?? other;
      return { value: one.value.plus(other.value), places: Math.max(one.places, other.places) };
    }, null);
  }
}
