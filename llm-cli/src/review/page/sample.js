// From what a person has typed to a sample, and back.

/** The value in a slot without its empty fields, or `undefined` if it is left out. @param {Slot} slot @param {Schema} root @returns {Value | undefined} */
function settled(slot, root) {
  const { form, takesNull } = formIn(slot, root);
  let value = slot.get();
  // Empty text counts only where the model gave it.
  if (value && 'text' in value && value.text === '' && !value.found) value = null;
  if (!value && slot.required && !takesNull && form && ['array', 'object'].includes(form.type)) value = blank(form, root);
  // To leave out a field that has a default would say that it is the default.
  if (!value) return takesNull && (slot.required || (slot.schema.default ?? null) !== null) ? null : undefined;
  if ('text' in value || value.kind !== form?.type) return value;
  const slots = slotsIn(slot, value, form);
  if (value.kind === 'array') return { kind: 'array', items: slots.map(inner => settledRow(inner, root)) };
  const members = slots.map(inner => /** @type {[string, Value]} */ ([inner.name, settled(inner, root)]));
  return { kind: 'object', members: members.filter(([, member]) => member !== undefined) };
}

/** A row that was added and never filled is no record with nothing in it. @param {Slot} slot @param {Schema} root */
function settledRow(slot, root) {
  return slot.get() && (settled(slot, root) ?? null);
}

/** The value that a correction stands for, and what is wrong with it. @param {{ value: Value }} correction @param {Schema} root */
function outcomeOf(correction, root) {
  const value = settled(rootSlot(correction, root), root) ?? null;
  return { value, problems: problemsOf(value, root, root) };
}

/** One line of a file of samples. @param {Entry} entry @param {Value} value */
function sampleLine(entry, value) {
  return `{"id":${entry.id},"text":${JSON.stringify(entry.text)},"value":${toJson(value)}}\n`;
}

/** The samples in a file. It throws at a line that is none. @param {string} name @param {string} content @returns {Sample[]} */
function readSamples(name, content) {
  return content.split('\n').flatMap((line, at) => {
    if (!line.trim()) return [];
    try {
      const sample = fromJson(line.trim());
      const [id, text, value] = ['id', 'text', 'value'].map(key => (sample?.kind === 'object' ? memberOf(sample, key) : undefined));
      if (value === undefined) throw new Error('it has no "value"');
      return [{ id: id && 'text' in id ? id.text : null, text: text?.kind === 'string' ? text.text : null, value }];
    } catch (error) {
      throw new Error(`${name}, line ${at + 1}, is not a sample: ${error instanceof Error ? error.message : error}`);
    }
  });
}
