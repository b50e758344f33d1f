// What a schema allows in each place of a value.

const ANY_TYPE = ['string', 'number', 'boolean', 'array', 'object', 'null'];

/**
 * Each form that a value may take. Labels of one type are one form.
 * @param {Schema} schema @param {Schema} root @returns {Form[]}
 */
function formsOf(schema, root, depth = 0) {
  const { $ref, anyOf, oneOf, ...own } = schema;
  const target = $ref === '#' ? root : root.$defs?.[$ref?.replace('#/$defs/', '') ?? ''];
  const branches = target ? [target] : own.type ? undefined : anyOf ?? oneOf;
  const labels = 'const' in own ? [own.const] : own.enum;
  /** @type {Form[]} */
  const forms = [];
  // A choice may hold itself with no key between.
  if (branches && depth < 16) {
    for (const branch of branches) forms.push(...formsOf(branch, root, depth + 1).map(form => ({ ...form, ...own, type: form.type })));
  } else if (labels?.every(label => label === null || typeof label !== 'object')) {
    forms.push(...labels.map(label => ({ ...own, type: label === null ? 'null' : typeof label, enum: [label] })));
  } else {
    forms.push(...[own.type ?? ANY_TYPE].flat().map(type => ({ ...own, type, enum: undefined })));
  }
  return forms.filter(form => {
    const first = form.enum && forms.find(other => other.enum && other.type === form.type);
    if (!first || first === form) return true;
    first.enum = first.enum?.concat(form.enum);
    return false;
  });
}

/** @param {Form} form */
function kindOf(form) {
  return /** @type {NonNullable<Value>['kind']} */ (form.type === 'integer' ? 'number' : form.type);
}

/** The form that a person has chosen for a value, where several would do. @type {WeakMap<object, number>} */
const chosenForms = new WeakMap();

/** The forms of a slot apart from `null`, and the one that its value has. @param {Slot} slot @param {Schema} root */
function formIn(slot, root) {
  const [all, value] = [formsOf(slot.schema, root), slot.get()];
  const forms = all.filter(form => form.type !== 'null');
  const fits = forms.map(form => (value ? fit(value, form, root) : 0));
  const at = (value && chosenForms.get(value)) ?? fits.indexOf(Math.max(...fits));
  return { forms, form: /** @type {Form | undefined} */ (forms[at]), takesNull: forms.length < all.length };
}

/** How well a value fits a form. @param {NonNullable<Value>} value @param {Form} form @param {Schema} root */
function fit(value, form, root) {
  if (value.kind !== kindOf(form)) return -Infinity;
  if (value.kind === 'array') return 0;
  if (value.kind !== 'object') return leafProblem(value, form) ? -1 : 0;
  let score = 0;
  for (const [key, member] of value.members) {
    const forms = Object.hasOwn(form.properties ?? {}, key) ? formsOf(asSchema(form.properties?.[key]), root) : [];
    // A tag tells variants apart.
    const isWrongLabel = member && 'text' in member && forms.every(one => one.enum && leafProblem(member, one));
    score += forms.length === 0 ? -1 : isWrongLabel ? -100 : 1;
  }
  return score - (form.required ?? []).filter(key => !value.members.some(([own]) => own === key)).length / 2;
}

/** @param {Schema | boolean | undefined} schema @returns {Schema} */
function asSchema(schema) {
  return typeof schema === 'object' ? schema : {};
}

/** @param {Form} form */
function isMap(form) {
  return Boolean(form.additionalProperties ?? !form.properties);
}

/** A value with nothing in it but the tag of its variant. @param {Form} form @param {Schema} root @returns {NonNullable<Value>} */
function blank(form, root) {
  const kind = kindOf(form);
  if (kind === 'array') return { kind, items: [] };
  if (kind !== 'object') return { kind, text: form.enum?.length === 1 ? String(form.enum[0]) : '', found: null };
  const tags = (form.required ?? []).flatMap(key => {
    const [only, ...more] = formsOf(asSchema(form.properties?.[key]), root);
    return only?.enum?.length === 1 && !more.length ? [/** @type {[string, Value]} */ ([key, blank(only, root)])] : [];
  });
  return { kind, members: tags };
}

/** The places inside a list or an object. @param {List | Members} value @param {Form} form @param {string} path @returns {Slot[]} */
function slotsIn(value, form, path) {
  if (value.kind === 'array') {
    const { items } = value;
    return Array.from({ length: Math.max(items.length, form.prefixItems?.length ?? 0) }, (_, at) => ({
      name: `${at + 1}`,
      path: `${path}[${at}]`,
      schema: form.prefixItems?.[at] ?? asSchema(form.items),
      required: true,
      get: () => items[at] ?? null,
      set: item => { items[at] = item; },
      remove: form.prefixItems?.[at] ? undefined : () => { items.splice(at, 1); },
    }));
  }
  const [{ members }, named, known] = [value, form.properties ?? {}, new Map(value.members.map(member => [member[0], member]))];
  const keys = new Set([...Object.keys(named).filter(key => named[key] !== false), ...known.keys()]);
  return [...keys].map(key => {
    const [member, isNamed] = [known.get(key) ?? /** @type {[string, Value]} */ ([key, null]), Object.hasOwn(named, key)];
    return {
      name: key,
      path: path ? `${path}.${key}` : key,
      schema: asSchema(isNamed ? named[key] : form.additionalProperties),
      required: !isNamed || (form.required ?? []).includes(key),
      get: () => member[1],
      set: given => {
        member[1] = given;
        if (!members.includes(member)) members.push(member);
      },
      remove: isNamed ? undefined : () => { members.splice(members.indexOf(member), 1); },
    };
  });
}

/** The place of a whole value. @param {{ value: Value }} holder @param {Schema} root @returns {Slot} */
function rootSlot(holder, root) {
  return { name: 'value', path: '', schema: root, required: true, get: () => holder.value, set: value => { holder.value = value; } };
}
