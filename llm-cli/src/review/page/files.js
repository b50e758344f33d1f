// Samples to a file and from files, so that work moves between browsers and people.

/** @param {Work} work */
function saveSamples(work) {
  const lines = work.sampleLines();
  const href = URL.createObjectURL(new Blob(lines, { type: 'application/jsonl' }));
  element('a', { href, download: 'samples.jsonl' }).click();
  const left = work.confirmations.size - lines.length;
  work.isUnsaved = left > 0;
  notify(`Saved ${counted(lines.length, 'sample')}.`, left ? ` Left out, as edited and not confirmed: ${left}.` : '');
}

/**
 * A sample never replaces another correction unasked.
 * @param {Work} work @param {File[]} files @param {() => void} redraw
 */
async function loadSamples(work, files, redraw) {
  const samples = (await Promise.all(files.map(async file => readSamples(file.name, await file.text())))).flat();
  const { pairs, strays } = paired(work, samples);
  /** @param {[Summary, Sample]} pair */
  const take = ([summary, { value }]) => work.take(summary, { value, confirmed: true });
  const conflicts = /** @type {[Summary, Sample][]} */ ([]);
  let unsound = 0;
  for (const pair of pairs) {
    if (work.differs(pair[0], pair[1].value)) {
      conflicts.push(pair);
      continue;
    }
    take(pair);
    if (work.state(pair[0]) !== 'confirmed') unsound += 1;
  }
  const takeConflicts = () => {
    conflicts.forEach(take);
    redraw();
    notify(`Replaced ${counted(conflicts.length, 'correction')}.`);
  };
  redraw();
  notify(
    `Loaded ${counted(pairs.length - conflicts.length, 'sample')}.`,
    unsound ? ` Not confirmed, since the schema refuses them: ${unsound}.` : '',
    strays ? ` Of no record on this page: ${strays}.` : '',
    conflicts.length ? ` Kept as they are corrected here: ${conflicts.map(([{ name }]) => name).slice(0, 5).join(', ')}` : '',
    conflicts.length > 5 ? ` and ${conflicts.length - 5} more` : '',
    conflicts.length ? link('Use the loaded ones', takeConflicts) : '',
  );
}

/**
 * Finds each sample's record, as `export` does: by its id and its text, or by its text alone where the id is only a place.
 * @param {Work} work @param {Sample[]} samples
 */
function paired(work, samples) {
  const records = work.index.records.map(summary => ({ summary, ...work.shown(summary) }));
  const byName = Map.groupBy(records, ({ summary }) => summary.name);
  const byText = Map.groupBy(records, ({ entry }) => entry.text);
  const owners = samples.map(({ id, text }) => {
    const named = (id === null ? null : byName.get(id)) ?? [];
    return text === null ? named.filter(() => named.length === 1) : named.filter(({ entry }) => entry.text === text);
  });
  const taken = new Set(owners.flat());
  for (const [at, { id, text }] of samples.entries()) {
    if (owners[at].length || text === null) continue;
    const moved = byText.get(text)?.find(record => !taken.has(record) && (id === null || !record.has_own_id));
    if (!moved) continue;
    taken.add(moved);
    owners[at] = [moved];
  }
  const pairs = owners.flatMap((own, at) => own.map(({ summary }) => /** @type {[Summary, Sample]} */ ([summary, samples[at]])));
  return { pairs, strays: owners.filter(own => !own.length).length };
}
