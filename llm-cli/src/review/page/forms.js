// What a schema allows in each place of a value.

const ANY_TYPE = ['string', 'number', 'boolean', 'array', 'object', 'null'];

/**
 * Each form that a value may take. Labels of one type are one form.
 * @param {Schema} schema @param {Schema} root @returns {Form[]}
 */
function formsOf(schema, root, depth = 0) {
  const { $ref, anyOf, oneOf, const: constant, ...own } = schema;
  const target = $ref && referredTo($ref, root);
  const branches = target ? [target] : own.type ? undefined : anyOf ?? oneOf;
  const labels = constant !== undefined ? [constant] : own.enum;
  /** @type {Form[]} */
  const forms = [];
  // A choice may hold itself with no key between.
  if (branches && depth < 16) {
    for (const branch of branches) forms.push(...formsOf(branch, root, depth + 1).map(form => ({ ...form, ...own, type: form.type })));
  } else if (labels?.every(label => label === null || typeof label !== 'object')) {
    forms.push(...labels.map(label => ({ ...own, type: fromPlain(label)?.kind ?? 'null', enum: [label] })));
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

/** @param {Schema | boolean | undefined} schema @returns {Schema} */
function asSchema(schema) {
  return typeof schema === 'object' ? schema : {};
}

/** @param {Form} form */
function isMap(form) {
  return Boolean(form.additionalProperties ?? !form.properties);
}

/** The schema of a named field. @param {Schema} schema @param {string} key */
function propertyOf({ properties = {} }, key) {
  return Object.hasOwn(properties, key) ? properties[key] : undefined;
}

/** @param {string} reference @param {Schema} root */
function referredTo(reference, root) {
  return reference === '#' ? root : root.$defs?.[reference.replace('#/$defs/', '')];
}

/** What a person chooses from, if the form is such a choice. @param {Form} form */
function labelsOf(form) {
  return form.enum?.map(String) ?? (form.type === 'boolean' ? ['true', 'false'] : null);
}
