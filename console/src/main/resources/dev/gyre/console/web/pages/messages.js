import { glimpse } from '../lib/content.js';
import { h } from '../lib/dom.js';
import { bytes, count, time, whole } from '../lib/format.js';
import {
  card,
  field,
  form,
  heading,
  link,
  notice,
  quiet,
  select,
  topicField,
  whenLoaded,
} from '../lib/parts.js';
import { go } from '../lib/place.js';
import { expire, use } from '../lib/sources.js';
import { choice } from '../lib/state.js';
import { messageDetail } from './message.js';

const STARTS = [
  ['newest', 'Newest'],
  ['oldest', 'Oldest'],
  ['offset', 'From an offset'],
  ['time', 'From a time'],
];
const TITLES = ['Offset', 'Partition', 'Time (UTC)', 'Key', 'Value', 'Size'];

export function messagesPage(query) {
  const topics = use('topics', {}, { everyMs: 30_000 }).data?.map(topic => topic.name) ?? [];
  const { topic, partition, from, at } = query;
  const source = topic && use('messages', { topic, partition, from, at }, { everyMs: 0 });
  return [
    heading('Messages'),
    h('section', { class: 'card' }, search(query, topics, source)),
    source
      ? whenLoaded(source, page => results(query, page))
      : quiet('Looking at messages moves no group, and changes nothing.'),
  ];
}

function search(query, topics, source) {
  const given = query.from === 'before' ? 'newest' : (query.from ?? 'newest');
  const [from, setFrom] = choice(`from ${given}`, given);
  const at = from === query.from ? query.at : undefined;
  const submit = values => {
    const start = values.from === 'time' ? Date.parse(`${values.at}Z`) : values.at;
    go('messages', { ...values, partition: values.partition || null, at: start });
    if (source) {
      expire(source);
    }
  };
  return form(
    'search',
    submit,
    topicField(topics, query.topic ?? topics[0]),
    field(
      'Partition',
      h('input', {
        name: 'partition',
        type: 'number',
        min: 0,
        placeholder: 'All',
        required: from === 'offset',
        value: query.partition ?? '',
      }),
    ),
    field('Show', select({ name: 'from', onchange: event => setFrom(event.target.value) }, STARTS, from)),
    from === 'offset' &&
      field(
        'Offset',
        h('input', { name: 'at', inputmode: 'numeric', pattern: '\\d+', required: true, value: at ?? '0' }),
      ),
    from === 'time' &&
      field(
        'Time (UTC)',
        h('input', {
          name: 'at',
          type: 'datetime-local',
          step: 1,
          required: true,
          value: at && time(at).slice(0, 19).replace(' ', 'T'),
        }),
      ),
    h('button', { class: 'primary' }, 'Show'),
  );
}

function results(query, { messages, older, newer, notes }) {
  const { topic, partition } = query;
  // Paging keeps the order that it began with.
  const top = query.top ?? ((query.from ?? 'newest') === 'newest' ? 'newest' : 'oldest');
  const turn = (text, from, at) =>
    at !== null && link('messages', { topic, partition, from, at, top }, { class: 'button' }, text);
  return card(
    'messages',
    [
      count(messages.length, 'message'),
      h('span', { class: 'row' }, turn('Older', 'before', older), turn('Newer', 'offset', newer)),
    ],
    h(
      'div',
      { class: 'stack' },
      notes.map(note => notice('warn', note)),
    ),
    messages.length === 0
      ? quiet('There are none here.')
      : h(
          'div',
          { class: 'scroller' },
          h(
            'table',
            { class: 'messages' },
            h(
              'thead',
              {},
              h(
                'tr',
                {},
                TITLES.map(title => h('th', { scope: 'col' }, title)),
              ),
            ),
            (top === 'newest' ? messages.toReversed() : messages).map(message => rows(topic, message)),
          ),
        ),
  );
}

function rows(topic, message) {
  const id = `${message.partition}@${message.offset}`;
  const [open, setOpen] = choice('open', null);
  return h(
    'tbody',
    { 'data-key': id },
    h(
      'tr',
      { class: 'summary', onclick: () => setOpen(open === id ? null : id) },
      h(
        'td',
        {},
        h('button', { class: 'plain', 'aria-expanded': String(open === id) }, whole(message.offset)),
      ),
      h('td', {}, message.partition),
      h('td', { class: 'quiet' }, time(message.timestamp)),
      h('td', { class: 'key-cell' }, glimpse(message.key)),
      h('td', { class: 'wide' }, glimpse(message.value)),
      h('td', { class: 'quiet' }, message.value && bytes(message.value.length)),
    ),
    open === id &&
      h('tr', {}, h('td', { class: 'detail', colspan: TITLES.length }, messageDetail(topic, message))),
  );
}
