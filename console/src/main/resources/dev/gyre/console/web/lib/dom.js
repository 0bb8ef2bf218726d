// Builds elements, and brings the document into line with them. Strings only ever become text nodes
// or attribute values, so nothing that a user has named or sent can turn into markup.

const HANDLERS = [
  'onclick',
  'oninput',
  'onchange',
  'onsubmit',
  'onkeydown',
  'onpointermove',
  'onpointerleave',
];

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const isAbsent = value => value === null || value === undefined || value === false;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) {
      element[name] = value;
    } else if (!isAbsent(value)) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  // An absent child keeps its place, so that its siblings are not replaced when it appears.
  children.flat(Infinity).forEach(child => element.append(isAbsent(child) ? '' : child));
  return element;
}

/** Changes only what differs, so that focus, typing, selection and animations outlive a refresh. */
export function patch(old, next) {
  if (old.nodeName !== next.nodeName || old.dataset?.key !== next.dataset?.key) {
    old.replaceWith(next);
  } else if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== next.data) {
      old.data = next.data;
    }
  } else {
    patchAttributes(old, next);
    const children = [...next.childNodes];
    while (old.childNodes.length > children.length) {
      old.lastChild.remove();
    }
    children.forEach((child, i) => (old.childNodes[i] ? patch(old.childNodes[i], child) : old.append(child)));
  }
}

function patchAttributes(old, next) {
  // These two attributes are only defaults once the user has touched the field.
  if (old instanceof HTMLInputElement && old.defaultValue !== next.defaultValue) {
    old.value = next.defaultValue;
  }
  if (old instanceof HTMLOptionElement && old.defaultSelected !== next.defaultSelected) {
    old.selected = next.defaultSelected;
  }
  old
    .getAttributeNames()
    .filter(name => !next.hasAttribute(name))
    .forEach(name => old.removeAttribute(name));
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) {
      old.setAttribute(name, value);
    }
  }
  HANDLERS.forEach(name => (old[name] = next[name]));
}
