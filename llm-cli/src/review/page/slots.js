// The places in a value that a person can fill, and the form that each one has.

/** The form that a person has chosen for a value, where several would do. @type {WeakMap<object, number>} */
const chosenForms = new WeakMap();

/** The forms of a slot apart from `null`, and the one that its value has. @param {Slot} slot @param {Schema} root */
function formIn(slot, root) {
  const all = formsOf(slot.schema, root);
  const forms = all.filter(form => form.type !== 'null');
  const value = slot.get();
  const fits = forms.map(form => (value && forms.length > 1 ? fit(value, form, root) : 0));
  const at = (value && chosenForms.get(value)) ?? fits.indexOf(Math.max(...fits));
  return { forms, form: /** @type {Form | undefined} */ (forms[at]), takesNull: forms.length < all.length };
}

/** How well a value fits a form. @param {NonNullable<Value>} value @param {Form} form @param {Schema} root */
function fit(value, form, root) {
  if (value.kind !== kindOf(form)) return -Infinity;
  if (value.kind !== 'object') return problemsOf(value, form, root).length ? -1 : 0;
  let score = 0;
  for (const [key, member] of value.members) {
    const property = propertyOf(form, key);
    const forms = property ? formsOf(asSchema(property), root) : [];
    // A tag tells variants apart.
    const isWrongLabel = member && 'text' in member && forms.every(one => labelProblem(member, one));
    score += forms.length === 0 ? -1 : isWrongLabel ? -100 : 1;
  }
  return score - (form.required ?? []).filter(key => memberOf(value, key) === undefined).length / 2;
}

/** A value with nothing in it but the tag of its variant. @param {Form} form @param {Schema} root @returns {NonNullable<Value>} */
function blank(form, root) {
  const kind = kindOf(form);
  if (kind === 'array') return { kind, items: [] };
  if (kind !== 'object') return leafOf(kind, form.enum?.length === 1 ? String(form.enum[0]) : '');
  const tags = (form.required ?? []).flatMap(key => {
    const [only, ...more] = formsOf(asSchema(propertyOf(form, key)), root);
    return only?.enum?.length === 1 && !more.length ? [/** @type {[string, Value]} */ ([key, blank(only, root)])] : [];
  });
  return { kind, members: tags };
}

/** The list or the object in a slot, or a blank one that is not there yet. @param {Slot} slot @param {Form} form @param {Schema} root */
function containerIn(slot, form, root) {
  const given = slot.get();
  return /** @type {List | Members} */ (given?.kind === form.type ? given : blank(form, root));
}

/**
 * The places inside a list or an object. To fill one also puts `container` into `outer`.
 * @param {Slot} outer @param {List | Members} container @param {Form} form @returns {Slot[]}
 */
function slotsIn(outer, container, form) {
  if (container.kind === 'array') {
    const { items } = container;
    return Array.from({ length: Math.max(items.length, form.prefixItems?.length ?? 0) }, (_, at) => ({
      name: `${at + 1}`,
      path: pathTo(outer.path, at),
      schema: form.prefixItems?.[at] ?? asSchema(form.items),
      required: true,
      get: () => items[at] ?? null,
      set: item => {
        while (items.length < at) items.push(null);
        items[at] = item;
        outer.set(container);
      },
    }));
  }
  const { members } = container;
  const known = new Map(members.map(member => [member[0], member]));
  const named = Object.keys(form.properties ?? {}).filter(key => propertyOf(form, key));
  return [...new Set([...named, ...known.keys()])].map(key => {
    const member = known.get(key) ?? /** @type {[string, Value]} */ ([key, null]);
    const property = propertyOf(form, key);
    return {
      name: key,
      path: pathTo(outer.path, key),
      schema: asSchema(property ?? form.additionalProperties),
      required: !property || (form.required ?? []).includes(key),
      get: () => member[1],
      set: given => {
        member[1] = given;
        if (!members.includes(member)) members.push(member);
        outer.set(container);
      },
      remove: property ? undefined : () => { members.splice(members.indexOf(member), 1); },
    };
  });
}

/** The place of a whole value. @param {{ value: Value }} holder @param {Schema} root @returns {Slot} */
function rootSlot(holder, root) {
  return { name: 'value', path: '', schema: root, required: true, get: () => holder.value, set: value => { holder.value = value; } };
}
