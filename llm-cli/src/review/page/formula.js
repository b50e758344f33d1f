// The text of an `x-equals` as a tree. The library has checked and rewritten that text, so it has no mistakes.

/** @param {string} text @returns {Formula} */
function parseFormula(text) {
  const tokens = [...text.matchAll(/(?:`[^`]*`)+|[0-9][0-9.]*|[^\s+\-*().`]+|\S/g)].map(([token]) => token);
  /** @param {string} token */
  const take = token => tokens[0] === token && Boolean(tokens.shift());

  /** @returns {Formula} */
  function terms() {
    const sum = { added: /** @type {Formula[]} */ ([]), taken: /** @type {Formula[]} */ ([]) };
    do {
      (take('-') ? sum.taken : sum.added).push(factors());
    } while (take('+') || tokens[0] === '-');
    return sum;
  }

  /** @returns {Formula} */
  function factors() {
    const all = [operand()];
    while (take('*')) all.push(operand());
    return all.length === 1 ? all[0] : { factors: all };
  }

  /** @returns {Formula} */
  function operand() {
    const isSum = tokens[1] === '(' && take('sum');
    if (take('(')) {
      const inner = terms();
      take(')');
      return isSum ? { rows: inner } : inner;
    }
    const number = Decimal.read(tokens[0]);
    if (number && tokens.shift()) return { number };
    const keys = [key()];
    while (take('.')) keys.push(key());
    return { keys };
  }

  function key() {
    const token = tokens.shift() ?? '';
    return token.startsWith('`') ? token.slice(1, -1).replaceAll('``', '`') : token;
  }

  return terms();
}

/** The keys that lead to each field in a formula. @param {Formula} formula @returns {string[][]} */
function operandsOf(formula) {
  if ('number' in formula) return [];
  if ('keys' in formula) return [formula.keys];
  if ('rows' in formula) return operandsOf(formula.rows);
  return ('factors' in formula ? formula.factors : [...formula.added, ...formula.taken]).flatMap(operandsOf);
}
