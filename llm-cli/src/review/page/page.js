// The list of records, and the buttons around the one that is open.

const RECORDS_AT_ONCE = 50;

const work = new Work();
/** The records that the search and the filter let through. */
let listed = work.index.records;
/** The position among them of the first on show. */
let firstListed = 0;
/** @type {OpenRecord} */
let opened;

/** @param {Summary} summary */
function goTo(summary) {
  opened = new OpenRecord(work, summary, drawList);
  firstListed = Math.floor(Math.max(listed.indexOf(summary), 0) / RECORDS_AT_ONCE) * RECORDS_AT_ONCE;
  drawList();
  byId('records').querySelector('[aria-current="true"]')?.scrollIntoView({ block: 'nearest' });
  opened.start();
}

/** @param {1 | -1} step */
function turn(step) {
  const next = listed[listed.indexOf(opened.summary) + step];
  if (next) goTo(next);
}

function confirmAndGoOn() {
  if (!opened.confirm()) return;
  const after = listed.indexOf(opened.summary) + 1;
  const next = [...listed.slice(after), ...listed.slice(0, after)].find(summary => work.state(summary) !== 'confirmed');
  if (next) goTo(next);
  else notify('Every record in the list is confirmed.', link('Save samples', () => saveSamples(work)));
}

/** @param {Summary} summary */
function stateTag(summary) {
  return element('span', { className: `tag ${work.state(summary)}` }, work.state(summary));
}

/** @param {Summary} summary */
function listItem(summary) {
  // An id is shown whole, since ids may differ anywhere. Its folders are fainter, so that its end stands out.
  const end = summary.name.lastIndexOf('/') + 1;
  const name = element('span', { className: 'name' }, element('small', {}, summary.name.slice(0, end)), summary.name.slice(end));
  const onclick = () => {
    // In a narrow window, the list covers the record.
    if (getComputedStyle(byId('browser')).position === 'absolute') document.body.classList.remove('toggled');
    goTo(summary);
  };
  return element('button', { title: summary.name, ariaCurrent: String(summary === opened.summary), onclick }, name, stateTag(summary));
}

function drawList() {
  const shown = listed.slice(firstListed, firstListed + RECORDS_AT_ONCE);
  byId('records').replaceChildren(...shown.map(listItem));
  byId('range').textContent = shown.length ? `${firstListed + 1}–${firstListed + shown.length} of ${listed.length}` : 'None';
  byId('earlier').disabled = firstListed === 0;
  byId('later').disabled = firstListed + RECORDS_AT_ONCE >= listed.length;
  byId('state').replaceChildren(stateTag(opened.summary));

  const confirmed = [...work.confirmations.values()].filter(Boolean).length;
  const edited = work.confirmations.size - confirmed;
  byId('progress').textContent = `${confirmed} of ${work.index.records.length} confirmed${edited ? `, ${edited} edited and not confirmed` : ''}`;
  byId('save').textContent = confirmed ? `Save ${counted(confirmed, 'sample')}` : 'Save samples';
  byId('save').disabled = confirmed === 0;
  const unstored = work.store.unstored.size;
  byId('storage').textContent = unstored
    ? `The browser's storage is full or switched off, so changes to ${counted(unstored, 'record')} are not stored. ` +
      'Confirm them and save samples before you close this page.'
    : '';
}

/** Shows what another tab or a file has changed. */
function catchUp() {
  opened.catchUp();
  drawList();
}

/** @param {number} first */
function turnListTo(first) {
  firstListed = first;
  drawList();
  byId('records').scrollTop = 0;
}

byId('search').oninput = byId('filter').oninput = () => {
  const words = byId('search').value.toLowerCase();
  const state = byId('filter').value;
  listed = work.index.records.filter(summary => summary.name.toLowerCase().includes(words) && (!state || work.state(summary) === state));
  turnListTo(0);
};
byId('earlier').onclick = () => turnListTo(firstListed - RECORDS_AT_ONCE);
byId('later').onclick = () => turnListTo(firstListed + RECORDS_AT_ONCE);
byId('toggle-records').onclick = () => document.body.classList.toggle('toggled');
byId('toggle-pictures').onclick = () => showPictures(!arePicturesWanted);
byId('undo').onclick = () => opened.undo();
byId('reset').onclick = () => opened.startOver();
byId('skip').onclick = () => turn(1);
byId('confirm').onclick = confirmAndGoOn;
byId('save').onclick = () => saveSamples(work);
byId('load').onclick = () => byId('files').click();
byId('files').onchange = () => {
  const files = [...byId('files').files];
  // The same file may then be chosen again.
  byId('files').value = '';
  loadSamples(work, files, catchUp).catch(error => notify(`Nothing was loaded. ${error.message}`));
};

addEventListener('storage', ({ key }) => {
  // With no key, all of the storage was cleared.
  const changed = key === null ? work.index.records : [work.byKey.get(key) ?? []].flat();
  for (const summary of changed) work.refresh(summary);
  if (changed.length) catchUp();
});
addEventListener('beforeunload', event => {
  if (work.isUnsaved) event.preventDefault();
});

byId('name').textContent = work.index.name;
document.title = `Review of ${work.index.name}`;
goTo(listed.find(summary => work.state(summary) !== 'confirmed') ?? listed[0]);
