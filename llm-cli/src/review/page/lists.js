// A list whose rows can be inserted, moved and removed. A list of records is drawn as a table.

/** A longer list shows this many rows at first, and as many more at each click. */
const ROWS_AT_ONCE = 50;

class Rows {
  /** @param {Slot} slot @param {List} list @param {Form} form @param {Canvas} editor */
  constructor(slot, list, form, editor) {
    this.slot = slot;
    this.list = list;
    this.form = form;
    this.editor = editor;
  }

  draw() {
    const { editor, slot } = this;
    const slots = slotsIn(slot, this.list, this.form);
    const count = editor.shown.get(slot.path) ?? ROWS_AT_ONCE;
    const rows = slots.slice(0, count);
    const record = this.recordForm();
    const cells = rows.map(row => (record ? slotsIn(row, containerIn(row, record, editor.root), record) : [row]));
    const head = record && cells[0]?.map(({ name, schema }) => element('th', { title: schema.description ?? '' }, name));
    const table = element('table', {}, head ? element('tr', {}, element('th', {}), ...head, element('th', {})) : '');
    table.append(gathered(cells.map((own, at) => element(
      'tr',
      {},
      element('th', { scope: 'row' }, rows[at].name),
      ...own.map(cell => element('td', {}, editor.field(cell, 'in a table'))),
      this.tools(at),
    ))));
    const showMore = () => {
      editor.shown.set(slot.path, count + ROWS_AT_ONCE);
      editor.draw();
    };
    return gathered([
      element('div', { className: 'rows' }, table),
      count < slots.length ? link(`Show more (${slots.length - count} left)`, showMore) : '',
      link('+ Add a row', () => this.insertAfter(this.list.items.length - 1), `Add to ${nameOf(slot.path)}`),
    ]);
  }

  /** The form of the items, if each is a record with the same fields. */
  recordForm() {
    const [form, ...others] = formsOf(asSchema(this.form.items), this.editor.root).filter(({ type }) => type !== 'null');
    if (!form?.properties || isMap(form) || others.length) return null;
    /** @param {Value} item */
    const fits = item => !item || (item.kind === 'object' && item.members.every(([key]) => propertyOf(form, key)));
    return this.list.items.every(fits) ? form : null;
  }

  /** @param {number} at */
  tools(at) {
    const name = nameOf(pathTo(this.slot.path, at));
    const tools = [
      Object.assign(link('↑', () => this.move(at, -1), `Move ${name} up`), { disabled: at === 0 }),
      Object.assign(link('↓', () => this.move(at, 1), `Move ${name} down`), { disabled: at + 1 === this.list.items.length }),
      link('+', () => this.insertAfter(at), `Insert below ${name}`),
      link('×', () => this.remove(at), `Remove ${name}`),
    ];
    // Each has a key of its own, so Tab goes straight from cell to cell.
    for (const tool of tools) tool.tabIndex = -1;
    return element('td', { className: 'tools' }, ...tools);
  }

  /** @param {number} at */
  insertAfter(at) {
    this.change(items => items.splice(at + 1, 0, null), at + 1);
  }

  /** @param {number} at @param {number} step @param {string} [cell] The path from the row to the cell to go on in. */
  move(at, step, cell) {
    const to = at + step;
    if (to >= 0 && to < this.list.items.length) this.change(items => items.splice(to, 0, ...items.splice(at, 1)), to, cell);
  }

  /** @param {number} at @param {string} [cell] */
  remove(at, cell) {
    this.change(items => items.splice(at, 1), Math.max(Math.min(at, this.list.items.length - 2), 0), cell);
  }

  /** @param {(items: Value[]) => void} change @param {number} row The row to go on in. */
  change(change, row, cell = '') {
    const changeList = () => {
      change(this.list.items);
      this.slot.set(this.list);
    };
    this.editor.reshape(changeList, pathTo(this.slot.path, row) + cell);
  }
}
