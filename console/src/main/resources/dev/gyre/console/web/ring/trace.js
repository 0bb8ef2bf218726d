// Finding a key's way to its owner.

import { glimpse } from '../lib/content.js';
import { h } from '../lib/dom.js';
import { keyRange, point } from '../lib/format.js';
import { chip, field, partitionLink, topicField } from '../lib/parts.js';
import { use } from '../lib/sources.js';

const ALL_POINTS = 2 ** 32;

/** A key that is not text comes in hex, from the message browser. */
export function useTrace({ topic, key, hex }) {
  return topic !== undefined && (key ?? hex) !== undefined ? use('owner', { topic, key, hex }) : null;
}

export const traceFields = (query, { topics }) => [
  topicField(topics, query.topic ?? query.only ?? topics[0]),
  field('Key', h('input', { name: 'key', value: query.key ?? '', autocomplete: 'off' })),
];

export function traceAnswer(trace) {
  const step = (name, ...what) => h('li', {}, h('span', { class: 'quiet' }, name), h('span', {}, what));
  const isPart = trace.range.to - trace.range.from < ALL_POINTS;
  return [
    h(
      'ol',
      { class: 'steps' },
      step('Key', glimpse(trace.key)),
      step(
        'Partition',
        partitionLink(trace),
        isPart && h('span', { class: 'quiet' }, ` ${point(trace.point)} is in ${keyRange(trace.range)}`),
      ),
      step(
        'Clockwise',
        trace.clockwise.map((broker, i) => [i > 0 && h('span', { class: 'quiet' }, ' → '), chip(broker)]),
      ),
      step('Owner', chip(trace.leader)),
    ),
    h('p', { id: 'reason' }, trace.reason ?? 'The owner is the first broker clockwise.'),
  ];
}
