// The list of records, and the buttons around the one that is open.

const RECORDS_AT_ONCE = 50;

const work = new Work();
/** The records that the search and the filter let through, and the first of them on show. */
let [listed, firstListed] = [work.index.records, 0];
let opened = openRecord(listed.find(summary => work.state(summary) !== 'confirmed') ?? listed[0]);

/** @param {Summary} summary */
function openRecord(summary) {
  const entry = work.entry(summary.position);
  const root = work.index.schemas[entry.schema];
  const correction = work.corrections.get(summary.position) ?? { value: entry.value, confirmed: false };
  let drawn = '';
  // Laying a long text out again takes time, so it waits for a change in its marks.
  const markText = () => {
    const markings = markingsIn(entry, correction.value);
    if (drawn === (drawn = JSON.stringify(markings))) return;
    drawText(entry.text ?? 'This result has no text, so it cannot become a sample.', markings, path => editor.focus(path));
  };
  const editor = new Editor(entry, correction, root, {
    looksAt: found => showSpan(found?.span),
    changed: () => {
      correction.confirmed = false;
      work.keep(summary.position, correction);
      byId('problems').textContent = '';
      markText();
      drawList();
    },
  });
  byId('id').textContent = summary.name;
  byId('error').textContent = entry.error;
  byId('problems').textContent = '';
  byId('confirm').disabled = entry.text === null;
  markText();
  editor.draw();
  byId('text').scrollTop = byId('values').scrollTop = 0;
  return { summary, entry, root, correction };
}

function drawList() {
  const shown = listed.slice(firstListed, firstListed + RECORDS_AT_ONCE);
  byId('records').replaceChildren(...shown.map(summary => element(
    'button',
    { title: summary.name, ariaCurrent: String(summary === opened.summary), onclick: () => goTo(summary) },
    element('span', { className: 'name' }, summary.name),
    element('span', { className: `tag ${work.state(summary)}` }, work.state(summary)),
  )));
  byId('range').textContent = shown.length ? `${firstListed + 1}–${firstListed + shown.length} of ${listed.length}` : 'None';
  byId('earlier').disabled = firstListed === 0;
  byId('later').disabled = firstListed + RECORDS_AT_ONCE >= listed.length;

  const confirmed = work.confirmed().length;
  const edited = work.corrections.size - confirmed;
  byId('progress').textContent = `${confirmed} of ${work.index.records.length} confirmed${edited ? `, ${edited} edited and not confirmed` : ''}`;
  byId('save').textContent = confirmed ? `Save ${confirmed} ${confirmed === 1 ? 'sample' : 'samples'}` : 'Save samples';
  byId('save').disabled = confirmed === 0;
  byId('reset').disabled = !work.corrections.has(opened.summary.position);
}

/** @param {Summary} summary */
function goTo(summary) {
  opened = openRecord(summary);
  firstListed = Math.floor(Math.max(listed.indexOf(summary), 0) / RECORDS_AT_ONCE) * RECORDS_AT_ONCE;
  drawList();
  byId('records').querySelector('[aria-current="true"]')?.scrollIntoView({ block: 'nearest' });
}

function goOn() {
  goTo(listed[listed.indexOf(opened.summary) + 1] ?? opened.summary);
}

/** @param {number} first */
function turnTo(first) {
  firstListed = first;
  drawList();
  byId('records').scrollTop = 0;
}

byId('search').oninput = byId('filter').oninput = () => {
  const [words, state] = [byId('search').value.toLowerCase(), byId('filter').value];
  listed = work.index.records.filter(summary => summary.name.toLowerCase().includes(words) && (!state || work.state(summary) === state));
  turnTo(0);
};
byId('earlier').onclick = () => turnTo(firstListed - RECORDS_AT_ONCE);
byId('later').onclick = () => turnTo(firstListed + RECORDS_AT_ONCE);
byId('skip').onclick = goOn;
byId('save').onclick = () => work.download();
byId('reset').onclick = () => {
  work.keep(opened.summary.position);
  goTo(opened.summary);
};
byId('confirm').onclick = () => {
  const { summary, entry, root, correction } = opened;
  const { problems } = sample(entry, correction, root);
  byId('problems').textContent = problems.join('\n');
  if (problems.length) return;
  correction.confirmed = true;
  work.keep(summary.position, correction);
  goOn();
};
addEventListener('keydown', event => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) byId('confirm').click();
});
addEventListener('beforeunload', event => {
  if (work.isUnsaved) event.preventDefault();
});

byId('name').textContent = work.index.name;
document.title = `Review of ${work.index.name}`;
drawList();
