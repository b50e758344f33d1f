// The keyboard, and what the mouse does besides pressing buttons. body.html lists the keys for the person.

/** Keys that work anywhere. @type {Record<string, () => void>} */
const PAGE_KEYS = {
  'Ctrl+Enter': () => byId('confirm').click(),
  'Ctrl+s': () => byId('save').click(),
  PageDown: () => turn(1),
  PageUp: () => turn(-1),
};

/** What a key does where the focus is, if anything. @param {string} key @param {EventTarget | null} target */
function actionOf(key, target) {
  if (key in PAGE_KEYS) return PAGE_KEYS[key];
  if (target === byId('search')) return key === 'Enter' && listed.length ? () => goTo(listed[0]) : undefined;
  if (key === 'Ctrl+z') return () => opened.undo();
  const { editor } = opened;
  const control = editor.current === null ? undefined : editor.inputs.get(editor.current)?.control;
  const isInField = target === control;
  // In a list of choices and in a text of several lines, the arrows keep their own use.
  const hasOwnArrows = isInField && (control instanceof HTMLSelectElement || control.value.includes('\n'));
  const mayStep = isInField ? !hasOwnArrows : target === byId('confirm') || target === document.body;
  if (mayStep && (key === 'ArrowDown' || key === 'ArrowUp')) return () => editor.step(key === 'ArrowDown' ? 1 : -1);
  if (key === 'Enter' && (isInField || target === document.body)) return () => opened.goOn();
  const row = isInField ? editor.currentRow() : undefined;
  if (!row) return undefined;
  const { rows, at, cell } = row;
  return {
    'Alt+Enter': () => rows.insertAfter(at),
    'Alt+ArrowUp': () => rows.move(at, -1, cell),
    'Alt+ArrowDown': () => rows.move(at, 1, cell),
    'Alt+Delete': () => rows.remove(at, cell),
  }[key];
}

addEventListener('keydown', event => {
  // While Chinese is typed, Enter and the arrows choose among characters.
  if (event.isComposing) return;
  const held = [(event.ctrlKey || event.metaKey) && 'Ctrl', event.altKey && 'Alt', event.shiftKey && 'Shift'];
  const key = [...held.filter(Boolean), event.key.length === 1 ? event.key.toLowerCase() : event.key].join('+');
  // A key that is held down must not confirm one record after another, or remove every row.
  if (event.repeat && (key.endsWith('Enter') || key === 'Alt+Delete')) return event.preventDefault();
  const action = actionOf(key, event.target);
  if (!action) return;
  event.preventDefault();
  action();
});

// The second click of a double click would land on the next record, or on the row that has moved up.
addEventListener('click', event => {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest('aside button')) event.stopPropagation();
}, { capture: true });

/** The field that was current before a click, or before the first click of several. @type {string | null} */
let fieldToFill = null;

byId('text').onmousedown = ({ button, detail, shiftKey }) => {
  if (button !== 0) return;
  // A double click selects no word while anything else is selected, such as the text of a field.
  if (!shiftKey) getSelection()?.removeAllRanges();
  if (detail <= 1) fieldToFill = opened.editor.current;
  addEventListener('mouseup', ({ target }) => {
    const span = selectedSpan();
    const marked = pathMarkedBy(target);
    if (span && fieldToFill !== null) opened.fill(fieldToFill, span);
    else if (!span && marked !== undefined) opened.editor.focus(marked);
  }, { once: true });
};
