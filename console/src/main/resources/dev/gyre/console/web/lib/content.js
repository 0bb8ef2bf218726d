// Keys, values and headers. The broker sends each as {length, cut, text} or {length, cut, hex}.

import { h } from './dom.js';
import { bytes } from './format.js';
import { tag } from './parts.js';

const INVISIBLE = /((?![\n\t\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;
const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|[{[]\s*[}\]]|[{}[\],:]|[^\s{}[\],:"]+/g;
const MAX_MARKS = 500;
const MAX_INDENT = 20;
const GLIMPSE_CHARS = 160;

/** Characters that would hide or reorder their neighbours are shown by number. */
export function visible(text) {
  const parts = text.split(INVISIBLE);
  const named = parts.map((part, i) =>
    i % 2 ? `‹U+${part.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}›` : part,
  );
  return parts.length > MAX_MARKS
    ? named.join('')
    : named.map((part, i) => (i % 2 ? h('mark', {}, part) : part));
}

/** The start of it, for one line. */
export function glimpse(content) {
  return (
    absence(content) ??
    h(
      'span',
      { class: 'glimpse' },
      content.text === null
        ? [tag('', 'binary'), ' ', pairs(content.hex.slice(0, 64))]
        : visible(content.text.slice(0, GLIMPSE_CHARS)),
    )
  );
}

/** All that the broker sent of it. */
export function inFull(content) {
  return (
    absence(content) ?? [
      h(
        'pre',
        { tabindex: 0, class: content.text === null && 'dump' },
        content.text === null ? dump(content.hex) : visible(indented(content.text)),
      ),
      content.cut &&
        h(
          'p',
          { class: 'quiet' },
          `This is the start of ${bytes(content.length)}. The command gyre consume gives all of it.`,
        ),
    ]
  );
}

function absence(content) {
  return content === null || content.length === 0
    ? h('i', { class: 'quiet' }, content ? 'empty' : 'null')
    : null;
}

const pairs = hex => hex.match(/../g).join(' ');

function dump(hex) {
  const letter = pair => (pair >= '20' && pair < '7f' ? String.fromCharCode(parseInt(pair, 16)) : '·');
  return hex
    .match(/.{1,32}/g)
    .map(
      (line, i) =>
        `${(16 * i).toString(16).padStart(6, '0')}  ${pairs(line).padEnd(47)}  ${line.replace(/../g, letter)}`,
    )
    .join('\n');
}

/** Indents JSON token by token. Parsing and printing it again would round its large numbers. */
function indented(text) {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const newline = () => `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}`;
  return text
    .match(JSON_TOKEN)
    .map(token => {
      if (token === '{' || token === '[') {
        depth++;
        return token + newline();
      }
      if (token === '}' || token === ']') {
        depth--;
        return newline() + token;
      }
      return token === ',' ? token + newline() : token === ':' ? ': ' : token;
    })
    .join('');
}
