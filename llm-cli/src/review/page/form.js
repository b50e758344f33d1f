// The controls in which a person corrects one record.

/** A longer list shows this many items at first, and as many more at each click. */
const ITEMS_AT_ONCE = 50;
/** @type {Record<string, string>} */
const TYPE_NAMES = { string: 'text', integer: 'whole number', boolean: 'yes or no', array: 'list', object: 'fields' };

class Editor {
  /** How many items each list shows, by its path. @type {Map<string, number>} */
  shown = new Map();
  /** The control of each leaf on show, by its path. @type {Map<string, HTMLTextAreaElement | HTMLSelectElement>} */
  controls = new Map();

  /**
   * @param {Entry} entry @param {Correction} correction @param {Schema} root
   * @param {{ changed(): void, looksAt(found: Found | null): void }} listener
   */
  constructor(entry, correction, root, listener) {
    this.entry = entry;
    this.correction = correction;
    this.root = root;
    this.listener = listener;
  }

  draw() {
    this.controls.clear();
    const fields = this.field(rootSlot(this.correction, this.root));
    const withheld = this.entry.withheld.filter(({ path }) => !this.isUsable(path)).map(one => this.withheld(one));
    if (withheld.length) withheld.unshift(element('h3', {}, 'Withheld'), element('small', {}, 'The model gave these, and they were left out.'));
    byId('values').replaceChildren(fields, gathered(withheld));
  }

  /** Shows the control at a path, or the first one under it, wherever it is in its list. @param {string} path */
  focus(path) {
    for (const { index, 1: at } of path.matchAll(/\[(\d+)\]/g)) {
      const list = path.slice(0, index);
      this.shown.set(list, Math.max(this.shown.get(list) ?? ITEMS_AT_ONCE, Number(at) + 1));
    }
    if (!this.controls.has(path)) this.draw();
    (this.controls.get(path) ?? [...this.controls].find(([own]) => own.startsWith(path))?.[1])?.focus();
  }

  /** Makes a change that adds or takes away controls. @param {() => void} change @param {string} [path] to go on at */
  reshape(change, path) {
    change();
    this.listener.changed();
    this.draw();
    if (path !== undefined) this.focus(path);
  }

  /** @param {Slot} slot @returns {HTMLElement} */
  field(slot) {
    const { forms, form, takesNull } = formIn(slot, this.root);
    const field = element('div', { className: 'field' });
    if (!form) return field;
    const [value, isLeaf] = [slot.get(), !['array', 'object'].includes(form.type)];
    const [head, tag] = [element('div', { className: 'head' }), element('span', {})];
    head.append(slot.path || isLeaf ? element('b', {}, slot.name) : '', tag);
    if (forms.length > 1) head.append(this.choiceOfForm(slot, forms, form));
    const remove = slot.remove ?? (value && form.type === 'object' && (takesNull || !slot.required) ? () => slot.set(null) : null);
    if (remove) head.append(Object.assign(link('Remove', () => this.reshape(remove)), { ariaLabel: `Remove ${slot.path}` }));
    field.append(head, form.description && !slot.remove ? element('small', {}, form.description) : '');
    field.append(isLeaf ? this.leaf(slot, form, tag) : this.inside(slot, form, takesNull));
    if (this.isUsable(slot.path)) field.append(...this.entry.withheld.filter(({ path }) => path === slot.path).map(one => this.withheld(one)));
    return field;
  }

  /** Whether a withheld value has a control to go into. In a list it has none, since later items have moved up. @param {string} path */
  isUsable(path) {
    return !path.includes('[') && this.controls.has(path);
  }

  /** @param {Slot} slot @param {Form[]} forms @param {Form} form */
  choiceOfForm(slot, forms, form) {
    const options = forms.map(one => {
      const empty = blank(one, this.root);
      const tag = empty.kind === 'object' ? empty.members[0]?.[1] : null;
      const name = tag && 'text' in tag ? tag.text : Object.keys(one.properties ?? {}).slice(0, 3).join(', ');
      return element('option', { selected: one === form }, name || (one.enum ? 'choice' : TYPE_NAMES[one.type] ?? one.type));
    });
    const select = element('select', { ariaLabel: `Type of ${slot.path}` }, ...options);
    select.onchange = () => this.reshape(() => {
      const [old, value] = [slot.get(), blank(forms[select.selectedIndex], this.root)];
      if (old && 'text' in old && 'text' in value && value.kind !== 'boolean') value.text ||= old.text;
      chosenForms.set(value, select.selectedIndex);
      slot.set(value);
    });
    return select;
  }

  /** @param {Slot} slot @param {Form} form @param {HTMLElement} tag */
  leaf(slot, form, tag) {
    const kind = /** @type {Leaf['kind']} */ (kindOf(form));
    const given = slot.get();
    const leaf = given && 'text' in given ? given : { kind, text: '', found: null };
    const labels = form.enum?.map(String) ?? (kind === 'boolean' ? ['true', 'false'] : null);
    const hint = form.format === 'date' ? 'YYYY-MM-DD' : 'Not stated';
    const control = labels
      ? element('select', {}, element('option', { value: '' }, 'Not stated'), ...labels.map(value => element('option', { value }, value)))
      : element('textarea', { rows: 1, placeholder: hint, dir: 'auto', spellcheck: false });
    const show = () => {
      control.title = leaf.text && leafProblem(leaf, form);
      control.ariaInvalid = String(Boolean(control.title));
      tag.replaceChildren(leaf.found ? verdictTag(leaf.found) : '');
    };
    Object.assign(control, { value: leaf.text, ariaLabel: slot.path || 'value' });
    control.onfocus = () => this.listener.looksAt(leaf.found);
    control.oninput = () => {
      slot.set(Object.assign(leaf, { kind, text: labels ? control.value : control.value.trim(), found: null }));
      show();
      this.listener.changed();
    };
    show();
    this.controls.set(slot.path, control);
    return control;
  }

  /** @param {Slot} slot @param {Form} form @param {boolean} takesNull */
  inside(slot, form, takesNull) {
    const [inside, given] = [element('div', { className: 'inside' }), slot.get()];
    const value = /** @type {List | Members} */ (given?.kind === form.type ? given : blank(form, this.root));
    /** @param {string} label @param {() => void} change @param {() => string} path */
    const adding = (label, change, path) => {
      const add = () => this.reshape(() => { slot.set(value); change(); }, path());
      return Object.assign(link(label, add), { ariaLabel: `Add to ${slot.path || 'value'}` });
    };
    // An object may hold one of its own type, so one that is absent is not drawn until it is wanted.
    if (!given && form.properties && (takesNull || !slot.required || slot.path.length > 200)) {
      inside.append(adding('+ Add', () => {}, () => slot.path));
      return inside;
    }
    if (!given && slot.required && !takesNull) slot.set(value);
    const slots = slotsIn(value, form, slot.path);
    const count = value.kind === 'array' ? this.shown.get(slot.path) ?? ITEMS_AT_ONCE : slots.length;
    inside.append(gathered(slots.slice(0, count).map(inner => this.field(inner))));
    if (count < slots.length) {
      inside.append(link(`Show more (${slots.length - count} left)`, () => { this.shown.set(slot.path, count + ITEMS_AT_ONCE); this.draw(); }));
    }
    if (value.kind === 'array' && !(form.prefixItems && !form.items)) {
      inside.append(adding('+ Add an item', () => value.items.push(null), () => `${slot.path}[${value.items.length}]`));
    } else if (value.kind === 'array' && !given && (takesNull || !slot.required)) {
      inside.replaceChildren(adding('+ Add', () => {}, () => slot.path));
    } else if (value.kind === 'object' && isMap(form)) {
      const key = element('input', { placeholder: 'New key', ariaLabel: `New key of ${slot.path || 'value'}` });
      const add = () => key.value && !slots.some(inner => inner.name === key.value) && value.members.push([key.value, null]);
      inside.append(element('div', { className: 'field' }, key, ' ', adding('+ Add', add, () => `${slot.path && `${slot.path}.`}${key.value}`)));
    }
    return inside;
  }

  /** @param {Entry['withheld'][number]} withheld @returns {HTMLElement} */
  withheld({ path, text, found }) {
    const head = element('div', { className: 'head' }, element('span', { dir: 'auto' }, this.isUsable(path) ? text : `${path}: ${text}`), verdictTag(found));
    if (found.span) head.append(link('Show', () => this.listener.looksAt(found)));
    const use = () => {
      const control = this.controls.get(path);
      if (control) Object.assign(control, { value: text }).dispatchEvent(new Event('input'));
      control?.focus();
    };
    if (this.isUsable(path)) head.append(Object.assign(link('Use', use), { ariaLabel: `Use for ${path}` }));
    head.classList.add('withheld');
    return head;
  }
}
