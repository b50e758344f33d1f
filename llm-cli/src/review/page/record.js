// The record that is open: its text beside its values, and each change on its way to the storage.

/** No more problems, or readings of a selection, are listed than this. */
const MAX_LISTED = 12;

class OpenRecord {
  /** The correction as it was stored before each change. @type {(string | null)[]} */
  history = [];
  /** Typing in one field is one change. @type {string | undefined} */
  typedIn;
  /** Whether Confirm was refused. From then on, the problems are listed. */
  wasRefused = false;
  /** The markings on show, as JSON. */
  marked = '';
  /** @type {Correction} */
  correction = { value: null, confirmed: false };
  /** The correction as this tab last saw it in the storage. @type {string | null} */
  seen = null;

  /** @param {Work} work @param {Summary} summary @param {() => void} onChange */
  constructor(work, summary, onChange) {
    this.work = work;
    this.summary = summary;
    this.onChange = onChange;
    this.shown = work.shown(summary);
    const { entry, place, error } = this.shown;
    this.root = work.schemas[entry.schema];
    this.editor = new Editor(entry, this.correction, this.root, {
      changed: typedIn => this.change({ ...this.correction, confirmed: false }, typedIn),
      looksAt: found => {
        showSpan(found?.span);
        showPage(found?.page);
      },
    });
    byId('id').textContent = summary.name;
    byId('place').textContent = place;
    byId('error').textContent = error;
    byId('confirm').disabled = entry.text === null;
    notify();
    drawPictures(summary.position);
    this.load();
    byId('text').scrollTop = 0;
    byId('values').scrollTop = 0;
  }

  /** Shows the record as the storage has it. */
  load() {
    const { entry } = this.work.shown(this.summary);
    this.work.refresh(this.summary);
    this.seen = this.work.stored(this.summary);
    this.typedIn = undefined;
    Object.assign(this.correction, this.seen === null ? { value: entry.value, confirmed: false } : unpacked(this.seen, entry));
    const hadFocus = byId('values').contains(document.activeElement);
    this.editor.draw();
    this.showOutcome();
    if (hadFocus && this.editor.current !== null) this.editor.focus(this.editor.current);
  }

  /** Shows what was stored from elsewhere, and says whether there was anything. */
  catchUp() {
    if (this.work.stored(this.summary) === this.seen) return false;
    // To go back from here would undo the work of another tab.
    this.history = [];
    this.load();
    this.onChange();
    return true;
  }

  /** Stores a correction, or with `null` forgets it. Says whether it did. @param {Correction | null} correction @param {string} [typedIn] */
  change(correction, typedIn) {
    if (this.catchUp()) {
      notify('Another tab has just changed this record. Please make your last change again.');
      return false;
    }
    if (typedIn === undefined || typedIn !== this.typedIn) this.history.push(this.seen);
    this.typedIn = typedIn;
    this.seen = correction && packed(correction);
    this.work.keep(this.summary, this.seen);
    notify();
    this.showOutcome();
    this.onChange();
    return true;
  }

  undo() {
    if (this.catchUp() || !this.history.length) return;
    this.work.keep(this.summary, this.history.pop() ?? null);
    notify();
    this.load();
    this.onChange();
  }

  startOver() {
    if (this.change(null)) this.load();
  }

  /** Says whether the record is now confirmed. */
  confirm() {
    const [first] = this.editor.problems;
    if (!first) return this.change({ ...this.correction, confirmed: true });
    this.wasRefused = true;
    this.showOutcome();
    this.editor.focus(first.path);
    return false;
  }

  /** Only a record that needs no look at all starts at Confirm. */
  start() {
    const needsLook = ['failed', 'doubtful'].includes(this.work.state(this.summary)) && this.shown.entry.text !== null;
    if (needsLook && this.editor.nextToCheck() === undefined) this.editor.step(1);
    else this.goOn();
  }

  /** Goes to the next value that needs a look, or else to Confirm. */
  goOn() {
    const path = this.editor.nextToCheck();
    if (path !== undefined) return this.editor.focus(path);
    this.editor.makeCurrent(null);
    byId(this.shown.entry.text === null ? 'skip' : 'confirm').focus();
  }

  /** Reads words of the text as a field's type. Where they have several readings, the person chooses. @param {string} path @param {Span} span */
  fill(path, span) {
    const input = this.editor.inputs.get(path);
    if (!input || this.shown.entry.text === null) return;
    const readings = readingsOf(this.shown, span, input.form, input.forms);
    /** @param {Reading} reading */
    const use = reading => {
      this.editor.fill(path, reading.text, reading.span);
      notify(`Filled ${nameOf(path)} from the text.`, link('Undo', () => this.undo()));
    };
    if (readings.length === 1) return use(readings[0]);
    if (readings.length === 0) return notify(`Those words give no value for ${nameOf(path)}. Please type it.`);
    const choices = readings.slice(0, MAX_LISTED).map(reading => element('button', { onclick: () => use(reading) }, reading.text));
    notify(`Which is ${nameOf(path)}?`, ...choices);
    choices[0].focus();
  }

  showOutcome() {
    const { problems } = outcomeOf(this.correction, this.root);
    this.editor.showProblems(problems);
    const listed = problems.slice(0, this.wasRefused ? MAX_LISTED : 0);
    byId('problems').replaceChildren(...listed.map(({ path, text }) => link(`${nameOf(path)} ${text}.`, () => this.editor.focus(path))));
    byId('undo').disabled = this.history.length === 0;
    byId('reset').disabled = this.seen === null;

    // Laying a long text out again takes time, so it waits for a change in its marks.
    const markings = markingsIn(this.shown.entry, this.correction.value);
    const marked = JSON.stringify(markings);
    if (marked !== this.marked) drawText(this.shown.entry.text ?? 'This result has no text, so it cannot become a sample.', markings);
    this.marked = marked;
  }
}
