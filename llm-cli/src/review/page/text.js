// A record's text, with the words that its values rest on marked.

/** @typedef {{ span: [number, number], path: string, style: string }} Marking */

/** The markings of each mark on show. Where spans overlap, a mark has several. @type {Map<HTMLElement, Marking[]>} */
const marks = new Map();

/** @param {Value} value @param {string} path @returns {Marking[]} */
function markingsOf(value, path) {
  if (!value) return [];
  if (value.kind === 'array') return value.items.flatMap((item, at) => markingsOf(item, `${path}[${at}]`));
  if (value.kind === 'object') return value.members.flatMap(([key, member]) => markingsOf(member, path ? `${path}.${key}` : key));
  return value.found?.span ? [{ span: value.found.span, path, style: value.found.doubtful ? 'doubtful' : '' }] : [];
}

/** @param {Entry} entry @param {Value} value @returns {Marking[]} */
function markingsIn(entry, value) {
  const withheld = entry.withheld.flatMap(({ path, found: { span } }) => (span ? [{ span, path, style: 'withheld' }] : []));
  return markingsOf(value, '').concat(withheld);
}

/** @param {string} text @param {Marking[]} markings @param {(path: string) => void} onPick */
function drawText(text, markings, onPick) {
  const waiting = markings.toSorted((one, other) => other.span[0] - one.span[0]);
  const cuts = [...new Set([0, text.length, ...markings.flatMap(({ span }) => span)])].sort((one, other) => one - other);
  let open = /** @type {Marking[]} */ ([]);
  marks.clear();
  byId('text').replaceChildren(gathered(cuts.slice(0, -1).map((start, at) => {
    open = open.filter(({ span }) => span[1] > start);
    while (waiting.at(-1)?.span[0] === start) open.push(...waiting.splice(-1));
    const words = text.slice(start, cuts[at + 1]);
    if (!open.length) return words;
    const { path, style } = open.find(one => one.style !== 'withheld') ?? open[0];
    const mark = element('mark', { className: style, title: open.map(one => one.path).join(', ') }, words);
    if (style !== 'withheld') mark.onclick = () => onPick(path);
    marks.set(mark, open);
    return mark;
  })));
}

/** Outlines the words of one value, and scrolls to them. @param {[number, number] | null | undefined} span */
function showSpan(span) {
  let first;
  for (const [mark, markings] of marks) {
    const isCurrent = markings.some(one => one.span[0] === span?.[0] && one.span[1] === span[1]);
    mark.classList.toggle('current', isCurrent);
    if (isCurrent) first ??= mark;
  }
  const [own, view] = [first?.getBoundingClientRect(), byId('text').getBoundingClientRect()];
  if (own && (own.top < view.top || own.bottom > view.bottom)) byId('text').scrollTop += own.top - view.top - view.height / 3;
}
