// The control for one text, number or label.

class Input {
  /** What supports the value. */
  tag = element('span', {});
  /** What is wrong with it. */
  note = element('small', { className: 'note' });

  /**
   * @param {Slot} slot @param {Form} form @param {Form[]} forms All that the slot may take.
   * @param {{ typed(): void, focused(): void }} listener
   */
  constructor(slot, form, forms, listener) {
    this.slot = slot;
    this.form = form;
    this.forms = forms;
    const labels = labelsOf(form);
    const placeholder = formatOf(form) === 'date' ? 'YYYY-MM-DD' : 'Not stated';
    this.control = labels
      ? element('select', {}, element('option', { value: '' }, 'Not stated'), gathered(labels.map(value => element('option', { value }, value))))
      : element('textarea', { rows: 1, placeholder, dir: 'auto', spellcheck: false });
    this.control.ariaLabel = nameOf(slot.path);
    this.control.classList.toggle('number', kindOf(form) === 'number');
    this.control.value = this.leaf()?.text ?? '';
    this.control.onfocus = listener.focused;
    this.control.oninput = () => {
      this.store(labels ? this.control.value : this.control.value.trim(), null);
      listener.typed();
    };
    this.showSupport();
  }

  leaf() {
    const value = this.slot.get();
    return value && 'text' in value ? value : null;
  }

  /** @param {string} text @param {Found} found */
  fill(text, found) {
    this.control.value = text;
    this.store(text, found);
  }

  /** @param {string} text @param {Found | null} found */
  store(text, found) {
    const kind = /** @type {Leaf['kind']} */ (kindOf(this.form));
    // The leaf stays the same object, since the form that was chosen for it is kept by that.
    this.slot.set(Object.assign(this.leaf() ?? {}, leafOf(kind, text, found)));
    this.showSupport();
  }

  showSupport() {
    const found = this.leaf()?.found;
    this.tag.replaceChildren(found ? verdictTag(found) : '');
    this.control.classList.toggle('doubtful', Boolean(found?.doubtful));
  }

  /** @param {string} problem Empty if there is none. */
  showProblem(problem) {
    if (this.note.textContent === problem) return;
    this.note.textContent = problem;
    this.control.ariaInvalid = String(Boolean(problem));
  }

  /** With its text selected, so that typing replaces it. */
  focus() {
    this.control.focus();
    if (this.control instanceof HTMLTextAreaElement) this.control.select();
  }
}
