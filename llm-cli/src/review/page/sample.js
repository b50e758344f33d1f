// Checks a value against its schema, and writes it as JSON. Numbers stay text throughout, so none is rounded.

/** @param {number} count @param {number | undefined} min @param {number | undefined} max @param {string} unit */
function rangeProblem(count, min, max, unit) {
  if (count < (min ?? -Infinity)) return `needs at least ${min}${unit}`;
  return count > (max ?? Infinity) ? `takes at most ${max}${unit}` : '';
}

/** What is wrong with a leaf, or nothing. @param {Leaf} leaf @param {Form} form */
function leafProblem({ kind, text }, form) {
  if (kind !== kindOf(form)) return 'is of another type';
  if (form.enum) return form.enum.map(String).includes(text) ? '' : 'is not one of the choices';
  if (form.type === 'integer' && !/^-?(0|[1-9]\d*)$/.test(text)) return 'must be a whole number, such as 1200';
  if (kind === 'number') {
    const isNumber = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/.test(text) && Number.isFinite(Number(text));
    return isNumber ? rangeProblem(Number(text), form.minimum, form.maximum, '') : 'must be a number, such as 1200.5';
  }
  if (form.format === 'date' && !(/^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text))) {
    return 'must be a date, such as 2027-03-15';
  }
  if (form.format === 'date-time' && !/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/i.test(text)) {
    return 'must be a date and a time, such as 2027-03-15T14:30:00Z';
  }
  if (form.pattern && !matches(form.pattern, text)) return `must match ${form.pattern}`;
  return rangeProblem([...text].length, form.minLength, form.maxLength, ' characters');
}

/** A pattern that only Rust can read is not held against the person. @param {string} pattern @param {string} text */
function matches(pattern, text) {
  try {
    return new RegExp(pattern, 'u').test(text);
  } catch {
    return true;
  }
}

/**
 * The JSON for a slot, or `undefined` if it is left out. What is wrong goes into `problems`.
 * @param {Slot} slot @param {Schema} root @param {string[]} problems @returns {string | undefined}
 */
function json(slot, root, problems) {
  const { form, takesNull } = formIn(slot, root);
  /** @param {string} problem */
  const note = problem => problem && problems.push(`${slot.path || 'The value'} ${problem}.`);
  let value = slot.get();
  // Empty text counts only where the model gave it.
  if (value && 'text' in value && value.text === '' && !value.found) value = null;
  if (!value && slot.required && !takesNull && form && ['array', 'object'].includes(form.type)) value = blank(form, root);
  if (!value || !form) {
    if (slot.required && !takesNull) note(slot.remove ? 'is empty: fill it in, or remove it' : 'is required');
    return slot.required || (takesNull && (slot.schema.default ?? null) !== null) ? 'null' : undefined;
  }
  if ('text' in value) {
    note(leafProblem(value, form));
    return value.kind === 'string' ? JSON.stringify(value.text) : value.text;
  }
  const parts = slotsIn(value, form, slot.path).map(inner => [inner.name, json(inner, root, problems)]);
  if (value.kind === 'array') {
    note(rangeProblem(parts.length, form.minItems, form.maxItems, ' items'));
    return `[${parts.map(([, item]) => item).join(',')}]`;
  }
  return `{${parts.filter(([, member]) => member).map(([key, member]) => `${JSON.stringify(key)}:${member}`).join(',')}}`;
}

/** One line of a file of samples. @param {Entry} entry @param {Correction} correction @param {Schema} root */
function sample(entry, correction, root) {
  const problems = /** @type {string[]} */ ([]);
  const value = json(rootSlot(correction, root), root, problems);
  return { problems, line: `{"id":${entry.id},"text":${JSON.stringify(entry.text)},"value":${value}}\n` };
}
