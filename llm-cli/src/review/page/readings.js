// Words that a person selected, read as a field's type. The library found each number, date and time beforehand.

/**
 * Each value that a stretch of the text may mean, with the words that it rests on.
 * @param {Shown} shown @param {Span} selected @param {Form} form @param {Form[]} forms All that the field may take.
 * @returns {Reading[]}
 */
function readingsOf({ entry, mentions }, selected, form, forms) {
  const span = trimmed(entry.text ?? '', selected);
  const words = (entry.text ?? '').slice(...span).replace(/\s+/g, ' ');
  if (!words) return [];
  if (form.enum || form.type === 'boolean') return labelsNamed(words, form).map(text => ({ text, span }));
  const format = formatOf(form) ?? '';
  const numbers = mentionsAt(mentions.numbers, span);
  if (form.type === 'integer') return numbers.flatMap(wholeReading);
  // A decimal is a number, or the same in quotes.
  if (form.type === 'number' || (form.pattern && forms.some(({ type }) => type === 'number'))) return numbers;
  const dates = mentionsAt(mentions.dates, span);
  const times = mentionsAt(mentions.times, span);
  if (format === 'date') return dates;
  if (format.endsWith('date-time')) {
    return dates.flatMap(date => times.map(time => ({ text: `${date.text}T${time.text}`, span })));
  }
  return format.endsWith('time') ? times : [{ text: words, span }];
}

/** @param {string} text @param {Span} span @returns {Span} */
function trimmed(text, [start, end]) {
  const words = text.slice(start, end);
  const first = end - words.trimStart().length;
  return [first, first + words.trim().length];
}

/**
 * A selection stands for what it touches, so a double click on `368` in `1,368.82` gives all of that number.
 * @param {Mention[]} mentions @param {Span} span @returns {Reading[]}
 */
function mentionsAt(mentions, [start, end]) {
  const readings = new Map();
  for (const [from, to, text] of mentions) {
    if (from < end && to > start && !readings.has(text)) readings.set(text, { text, span: [from, to] });
  }
  return [...readings.values()];
}

/** `12.00` is a whole number, and `12.50` is none. @param {Reading} reading @returns {Reading[]} */
function wholeReading(reading) {
  const text = reading.text.replace(/\.0+$/, '');
  return text.includes('.') ? [] : [{ ...reading, text }];
}

/** @param {string} words @param {Form} form */
function labelsNamed(words, form) {
  /** @param {string} text */
  const folded = text => text.toLowerCase().replace(/[\s_-]+/g, ' ').replace(/^yes$/, 'true').replace(/^no$/, 'false');
  return labelsOf(form)?.filter(label => folded(label) === folded(words)) ?? [];
}
