// The controls in which a person corrects one record.

class Editor {
  /** How many rows each list shows, by its path. @type {Map<string, number>} */
  shown = new Map();
  /** Each leaf on show, by its path, from the top down. @type {Map<string, Input>} */
  inputs = new Map();
  /** Each list on show, by its path. @type {Map<string, Rows>} */
  lists = new Map();
  /** The path of the leaf that had the focus last. Selected words go there. @type {string | null} */
  current = null;
  /** @type {Problem[]} */
  problems = [];

  /**
   * @param {Entry} entry @param {{ value: Value }} correction @param {Schema} root
   * @param {{ changed(typedIn?: string): void, looksAt(found: Found | null): void }} listener
   */
  constructor(entry, correction, root, listener) {
    this.entry = entry;
    this.correction = correction;
    this.root = root;
    this.listener = listener;
  }

  draw() {
    this.inputs.clear();
    this.lists.clear();
    const fields = this.field(rootSlot(this.correction, this.root));
    const withheld = this.entry.withheld.filter(({ path }) => !this.isUsable(path)).map(one => this.withheld(one));
    if (withheld.length) withheld.unshift(element('h3', {}, 'Withheld'), element('small', {}, 'The model gave these, and they were left out.'));
    byId('values').replaceChildren(fields, gathered(withheld));
    this.showProblems(this.problems);
    this.makeCurrent(this.current);
  }

  /** @param {Problem[]} problems */
  showProblems(problems) {
    this.problems = problems;
    const texts = new Map(problems.toReversed().map(({ path, text }) => [path, text]));
    for (const [path, input] of this.inputs) input.showProblem(texts.get(path) ?? '');
  }

  /** @param {string | null} path */
  makeCurrent(path) {
    byId('values').querySelector('.current')?.classList.remove('current');
    const input = path === null ? undefined : this.inputs.get(path);
    input?.control.classList.add('current');
    this.current = input ? path : null;
  }

  /** Goes to the control at a path, or the first one under it, wherever it is in its list. @param {string} path */
  focus(path) {
    for (const { index, 1: at } of path.matchAll(/\[(\d+)\]/g)) {
      const list = path.slice(0, index);
      this.shown.set(list, Math.max(this.shown.get(list) ?? ROWS_AT_ONCE, Number(at) + 1));
    }
    if (!this.inputs.has(path)) this.draw();
    (this.inputs.get(path) ?? [...this.inputs].find(([own]) => isUnder(own, path))?.[1])?.focus();
  }

  /** The path of the next value after the current one that is doubtful or wrong, if there is one. */
  nextToCheck() {
    const doubtful = leavesOf(this.correction.value).filter(([, { found }]) => found?.doubtful).map(([path]) => path);
    const paths = [...this.inputs.keys()];
    // For what was withheld from a list, that is the list's first cell.
    const lacking = this.entry.withheld.filter(({ found }) => found.verdict !== 'blank').map(({ path }) => path.split('[')[0]);
    const withheld = [...new Set(lacking)].map(outer => paths.find(path => isUnder(path, outer)));
    const wanted = new Set([...doubtful, ...withheld, ...this.problems.map(({ path }) => path)]);
    const later = paths.slice(this.current === null ? 0 : paths.indexOf(this.current) + 1);
    // Rows that are not on show come last.
    return later.find(path => wanted.has(path)) ?? doubtful.find(path => !this.inputs.has(path));
  }

  /** The innermost row that the current control is in, and the path from that row to it. */
  currentRow() {
    const [, path, at, cell] = /^(.*)\[(\d+)\](.*)$/s.exec(this.current ?? '') ?? [];
    const rows = this.lists.get(path);
    return rows && { rows, at: Number(at), cell };
  }

  /** Goes to the cell above or below, or else to the control before or after. @param {1 | -1} step */
  step(step) {
    const row = this.currentRow();
    if (row && row.rows.list.items[row.at + step] !== undefined) return this.focus(pathTo(row.rows.slot.path, row.at + step) + row.cell);
    const paths = [...this.inputs.keys()];
    const next = this.current === null ? paths.at(Math.min(step, 0)) : paths[paths.indexOf(this.current) + step];
    if (next !== undefined) this.focus(next);
  }

  /** Puts words of the text into a field. @param {string} path @param {string} text @param {Span | null} span */
  fill(path, text, span) {
    this.inputs.get(path)?.fill(text, chosenAt(span));
    this.listener.changed();
    this.focus(path);
  }

  /** Makes a change that adds or takes away controls. @param {() => void} change @param {string} [path] to go on at */
  reshape(change, path) {
    change();
    this.listener.changed();
    this.current = null;
    this.draw();
    if (path !== undefined) this.focus(path);
  }

  /** In a table, the header has the name and the description. @param {Slot} slot @param {'in a table'} [place] @returns {HTMLElement} */
  field(slot, place) {
    const { forms, form, takesNull } = formIn(slot, this.root);
    const field = element('div', { className: 'field' });
    if (!form) return field;
    const input = ['array', 'object'].includes(form.type) ? null : this.input(slot, form, forms);
    const head = element('div', { className: 'head' });
    if (!place) head.append(slot.path || input ? element('b', {}, slot.name) : '', input?.tag ?? '');
    if (forms.length > 1) head.append(this.choiceOfForm(slot, forms, form));
    const mayBeAbsent = !input && slot.get() && (takesNull || !slot.required);
    const remove = slot.remove ?? (mayBeAbsent ? () => slot.set(null) : null);
    if (remove) head.append(link('Remove', () => this.reshape(remove), `Remove ${nameOf(slot.path)}`));
    field.append(head, form.description && !place && !slot.remove ? element('small', {}, form.description) : '');
    field.append(...(input ? [input.control, input.note] : [this.inside(slot, form, takesNull)]));
    if (this.isUsable(slot.path)) field.append(...this.entry.withheld.filter(({ path }) => path === slot.path).map(one => this.withheld(one)));
    return field;
  }

  /** @param {Slot} slot @param {Form} form @param {Form[]} forms */
  input(slot, form, forms) {
    const input = new Input(slot, form, forms, {
      typed: () => this.listener.changed(slot.path),
      focused: () => {
        this.makeCurrent(slot.path);
        this.listener.looksAt(input.leaf()?.found ?? null);
      },
    });
    this.inputs.set(slot.path, input);
    return input;
  }

  /** @param {Slot} slot @param {Form[]} forms @param {Form} form */
  choiceOfForm(slot, forms, form) {
    const options = forms.map(one => {
      const empty = blank(one, this.root);
      const tag = empty.kind === 'object' ? empty.members[0]?.[1] : null;
      const name = tag && 'text' in tag ? tag.text : Object.keys(one.properties ?? {}).slice(0, 3).join(', ');
      return element('option', { selected: one === form }, name || (one.enum ? 'choice' : TYPE_NAMES[one.type] ?? one.type));
    });
    const select = element('select', { ariaLabel: `Type of ${nameOf(slot.path)}` }, ...options);
    const change = () => {
      const old = slot.get();
      const value = blank(forms[select.selectedIndex], this.root);
      if (old && 'text' in old && 'text' in value && value.kind !== 'boolean') value.text ||= old.text;
      chosenForms.set(value, select.selectedIndex);
      slot.set(value);
    };
    select.onchange = () => this.reshape(change, slot.path);
    return select;
  }

  /** The controls inside a list or an object. @param {Slot} slot @param {Form} form @param {boolean} takesNull */
  inside(slot, form, takesNull) {
    const container = containerIn(slot, form, this.root);
    const inside = element('div', { className: 'inside' });
    const name = nameOf(slot.path);
    if (container.kind === 'array' && !form.prefixItems) {
      const rows = new Rows(slot, container, form, this);
      this.lists.set(slot.path, rows);
      return element('div', { className: 'list' }, rows.draw());
    }
    // An object may hold one of its own type, so one that is absent is not drawn until it is wanted.
    if (!slot.get() && (form.properties || form.prefixItems) && (takesNull || !slot.required || slot.path.length > 200)) {
      inside.append(link('+ Add', () => this.reshape(() => slot.set(container), slot.path), `Add to ${name}`));
      return inside;
    }
    const slots = slotsIn(slot, container, form);
    inside.append(gathered(slots.map(inner => this.field(inner))));
    /** @param {() => void} add @param {string | number} step */
    const addAt = (add, step) => this.reshape(() => { add(); slot.set(container); }, pathTo(slot.path, step));
    if (container.kind === 'array' && form.items) {
      inside.append(link('+ Add', () => addAt(() => { container.items = [...slots.map(inner => inner.get()), null]; }, slots.length), `Add to ${name}`));
    } else if (container.kind === 'object' && isMap(form)) {
      const key = element('input', { placeholder: 'New key', ariaLabel: `New key of ${name}` });
      const add = () => key.value && !slots.some(inner => inner.name === key.value) && container.members.push([key.value, null]);
      inside.append(element('div', { className: 'field' }, key, ' ', link('+ Add', () => addAt(add, key.value), `Add to ${name}`)));
    }
    return inside;
  }

  /** Whether a withheld value has a control to go into. In a list it has none, since later items have moved up. @param {string} path */
  isUsable(path) {
    return !path.includes('[') && this.inputs.has(path);
  }

  /** @param {Entry['withheld'][number]} withheld @returns {HTMLElement} */
  withheld({ path, text, found }) {
    const words = element('span', { dir: 'auto' }, this.isUsable(path) ? text : `${nameOf(path)}: ${text}`);
    const head = element('div', { className: 'head withheld' }, words, verdictTag(found));
    if (this.isUsable(path)) head.append(link('Use', () => this.fill(path, text, found.span), `Use for ${nameOf(path)}`));
    if (found.span) head.append(link('Show', () => this.listener.looksAt(found)));
    return head;
  }
}
