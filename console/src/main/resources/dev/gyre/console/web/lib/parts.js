// The small pieces that pages are made of.

import { h, svg } from './dom.js';
import { href } from './place.js';

const COLOURS = 10;

/** The class that gives a broker its colour, the same on every page. */
export const colour = broker => (broker < 0 ? 'nobody' : `broker-${broker % COLOURS}`);

export const link = (page, query, attributes, ...children) =>
  h('a', { href: href(page, query), ...attributes }, children);

export const topicLink = name => link('topic', { name }, { class: 'name' }, name);

export const partitionLink = ({ topic, partition }) =>
  link('topic', { name: topic }, { class: 'name' }, `${topic}/${partition}`);

export const heading = (title, ...rest) =>
  h('div', { class: 'heading' }, h('h1', { class: 'name' }, title), rest);

export const card = (id, title, ...children) =>
  h('section', { id, class: 'card' }, h('h2', {}, title), children);

export const notice = (tone, ...children) =>
  h('p', { class: `notice ${tone}`, role: tone === 'bad' ? 'alert' : 'status' }, children);

export const quiet = (...children) => h('p', { class: 'quiet' }, children);

export const tag = (tone, text, title) => h('span', { class: `tag ${tone}`, title }, text);

export const chip = (broker, behind) =>
  broker < 0
    ? tag('bad', 'none')
    : h(
        'span',
        {
          class: `chip ${colour(broker)} ${behind ? 'behind' : ''}`,
          title: `Broker ${broker}${behind ? ', not in sync' : ''}`,
        },
        broker,
      );

export const stats = figures =>
  h(
    'dl',
    { class: 'stats' },
    Object.entries(figures).map(([name, value]) =>
      h('div', { class: 'card' }, h('dt', {}, name), h('dd', {}, value)),
    ),
  );

const width = share => `${(100 * Math.max(0, Math.min(1, share || 0))).toFixed(1)}%`;

/** A bar that is filled to a share from 0 to 1, with a mark at another, and a trace of what it was. */
export const bar = (share, tone = '', { mark, was } = {}) =>
  svg(
    'svg',
    { class: `bar ${tone}`, 'aria-hidden': 'true' },
    svg('rect', { class: 'trough', y: 3, width: '100%', height: 6, rx: 3 }),
    was > share && svg('rect', { class: 'level was', y: 3, width: width(was), height: 6, rx: 3 }),
    svg('rect', { class: 'level', y: 3, width: width(share), height: 6, rx: 3 }),
    mark !== undefined && svg('line', { x1: width(mark), x2: width(mark), y1: 0, y2: 12 }),
  );

export const gauge = (text, ...rest) => h('span', { class: 'gauge' }, h('span', {}, text), bar(...rest));

/** Draws a source's data, or says why there is none or why it is old. */
export function whenLoaded({ data, error, time }, draw) {
  return h(
    'div',
    { class: 'stack' },
    error &&
      notice(
        error.forbidden ? 'warn' : 'bad',
        error.message,
        data && ` This is how it was at ${time.toLocaleTimeString()}.`,
      ),
    data
      ? h('div', { class: `stack ${error ? 'stale' : ''}` }, draw(data))
      : !error && h('p', { class: 'quiet loading' }, 'Loading…'),
  );
}

/** The same for one cell of a table. */
export function cellOf({ data, error }, draw) {
  if (error) {
    return error.forbidden ? tag('', 'hidden', error.message) : tag('bad', 'no answer', error.message);
  }
  return data ? draw(data) : h('span', { class: 'quiet' }, '…');
}

export const field = (label, control) => h('label', {}, h('span', {}, label), control);

/** The options are [value, text] pairs. */
export const select = (attributes, options, chosen) =>
  h(
    'select',
    attributes,
    options.map(([value, text]) => h('option', { value, selected: String(value) === chosen }, text)),
  );

/** A field for a topic's name, which suggests the given ones. */
export const topicField = (names, value) => [
  field(
    'Topic',
    h('input', { name: 'topic', list: 'topic-names', value, required: true, autocomplete: 'off' }),
  ),
  h(
    'datalist',
    { id: 'topic-names' },
    names.slice(0, 1000).map(name => h('option', { value: name })),
  ),
];

export const form = (id, submit, ...children) =>
  h(
    'form',
    {
      id,
      'data-key': id,
      onsubmit: event => {
        event.preventDefault();
        submit(Object.fromEntries(new FormData(event.target)));
      },
    },
    children,
  );
