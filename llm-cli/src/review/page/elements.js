// Users' text only ever becomes a text node or the value of a control, and never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * A button that looks like a link. `name` says in full what it does, where its label is short.
 * @param {string} label @param {() => void} onclick @param {string} [name]
 */
function link(label, onclick, name) {
  return element('button', { className: 'link', onclick, ariaLabel: name ?? null, title: name ?? '' }, label);
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement & { value: string, disabled: boolean, files: FileList }} */ (document.getElementById(id));
}

/** How the text supports a value, or why it is withheld. @param {Found} found */
function verdictTag({ verdict, confidence, page, doubtful }) {
  const words = [verdict.replaceAll('_', ' ')];
  if (confidence !== null) words.push(`${Math.round(100 * confidence)}%`);
  if (page !== null) words.push(`page ${page}`);
  return element('span', { className: doubtful ? 'tag doubtful' : 'tag' }, words.join(' · '));
}

/** Any number of nodes as one, since a call takes only so many arguments. @param {(Node | string)[]} nodes */
function gathered(nodes) {
  const fragment = document.createDocumentFragment();
  for (const node of nodes) fragment.append(node);
  return fragment;
}

/** Says what has just happened. With nothing to say, it clears the last notice. @param {(Node | string)[]} parts */
function notify(...parts) {
  byId('notice').replaceChildren(...parts);
}

/** Such as `1 sample` or `2 samples`. @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
