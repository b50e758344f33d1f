// A record's text, with the words that its values rest on marked.

/** The markings of each mark on show. Where spans overlap, a mark has several. @type {Map<Element, Marking[]>} */
const marks = new Map();

/** @param {Entry} entry @param {Value} value @returns {Marking[]} */
function markingsIn(entry, value) {
  const given = leavesOf(value).flatMap(([path, { found }]) => (found?.span ? [{ span: found.span, path, style: found.doubtful ? 'doubtful' : '' }] : []));
  const withheld = entry.withheld.flatMap(({ path, found: { span } }) => (span ? [{ span, path, style: 'withheld' }] : []));
  return given.concat(withheld);
}

/** @param {string} text @param {Marking[]} markings */
function drawText(text, markings) {
  const waiting = markings.toSorted((one, other) => other.span[0] - one.span[0]);
  const cuts = [...new Set([0, text.length, ...markings.flatMap(({ span }) => span)])].sort((one, other) => one - other);
  let open = /** @type {Marking[]} */ ([]);
  marks.clear();
  byId('text').replaceChildren(gathered(cuts.slice(0, -1).map((start, at) => {
    open = open.filter(({ span }) => span[1] > start);
    while (waiting.at(-1)?.span[0] === start) open.push(...waiting.splice(-1));
    const words = text.slice(start, cuts[at + 1]);
    if (!open.length) return words;
    const { style } = open.find(one => one.style !== 'withheld') ?? open[0];
    const mark = element('mark', { className: style, title: open.map(one => nameOf(one.path)).join('; ') }, words);
    marks.set(mark, open);
    return mark;
  })));
}

/** Outlines the words of one value, and scrolls to them. @param {Span | null | undefined} span */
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

/** The path of the value that rests on the words under the pointer. @param {EventTarget | null} target */
function pathMarkedBy(target) {
  const markings = target instanceof Element ? marks.get(target) : undefined;
  return markings?.find(({ style }) => style !== 'withheld')?.path;
}

/** The part of the text that is selected. @returns {Span | null} */
function selectedSpan() {
  const selection = getSelection();
  if (!selection?.rangeCount || selection.isCollapsed) return null;
  const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
  /** A place before the text counts as its start, and one after it as its end. @param {Node} node @param {number} offset */
  const positionOf = (node, offset) => {
    const before = document.createRange();
    before.selectNodeContents(byId('text'));
    if (before.comparePoint(node, offset) <= 0) before.setEnd(node, offset);
    return before.toString().length;
  };
  const start = positionOf(startContainer, startOffset);
  const end = positionOf(endContainer, endOffset);
  return start < end ? [start, end] : null;
}
