// The ring as a thing to explore: a partition is picked with the pointer or the arrow keys.

import { h } from '../lib/dom.js';
import { count, whole } from '../lib/format.js';
import { chip, partitionLink } from '../lib/parts.js';
import { go } from '../lib/place.js';
import { choice } from '../lib/state.js';
import { hub, walk } from './centre.js';
import { drawing } from './drawing.js';
import { INNER_TRACK, positionOf, SIZE } from './geometry.js';

const STEPS = new Map([
  ['ArrowRight', 1],
  ['ArrowDown', 1],
  ['ArrowLeft', -1],
  ['ArrowUp', -1],
]);

/** `only` names the one topic to draw. `copies`, `preview` and `trace` may be missing. */
export function figure(layout, { only, copies, preview, trace }) {
  const [focus] = choice('broker', null);
  const [picked, pick] = choice('partition', null);
  const { partitions, byName } = partitionsOf(layout, only);
  const current = byName.get(picked);
  const brokers = brokersOf(layout.brokers.ring, preview?.after);
  const vnodes = preview?.vnodes ?? layout.vnodes;
  const moves = (copies?.moves.first ?? [])
    .filter(move => byName.has(nameOf(move)))
    .map(move => ({ ...move, position: byName.get(nameOf(move)).position }));
  const moving = copies?.moves.total > 0;
  const centre = trace
    ? walk(trace)
    : hub(
        brokers,
        copies?.flows ?? [],
        whole(moving ? copies.moves.total : partitions.length),
        moving ? (preview ? 'would move' : 'to move') : `partition${partitions.length === 1 ? '' : 's'}`,
      );

  const open = () => current && go('topic', { name: current.topic });
  const onkeydown = event => {
    if (STEPS.has(event.key) && partitions.length > 0) {
      event.preventDefault();
      const index = current ? partitions.indexOf(current) + STEPS.get(event.key) : 0;
      pick(nameOf(partitions.at(index % partitions.length)));
    } else if (event.key === 'Enter') {
      open();
    } else if (event.key === 'Escape') {
      pick(null);
    }
  };
  return h(
    'figure',
    { class: 'card' },
    drawing(
      {
        brokers,
        vnodes,
        partitions,
        moves,
        focus,
        centre,
        marked: current ?? (trace && { ...trace, traced: true }),
      },
      {
        tabindex: 0,
        role: 'application',
        'aria-label': `The ring: ${count(partitions.length, 'partition')} on ${count(brokers.length, 'broker')}. The arrow keys step through the partitions, and Enter opens one.`,
        onkeydown,
        onpointermove: event => pick(nearest(event, partitions)),
        onpointerleave: event => event.pointerType === 'mouse' && pick(null),
        onclick: event => (event.pointerType === 'mouse' ? open() : pick(nearest(event, partitions))),
      },
    ),
    h('figcaption', { 'aria-live': 'polite' }, current ? readout(current) : legend(vnodes)),
  );
}

const nameOf = ({ topic, partition }) => `${topic}/${partition}`;

function brokersOf(now, after) {
  const imagined = (after?.members ?? []).filter(({ id }) => !now.members.some(member => member.id === id));
  return [...now.members, ...imagined]
    .map(({ id, alive }) => ({ id, absent: !alive }))
    .sort((a, b) => a.id - b.id);
}

const unpacked = new WeakMap();

/** In clockwise order. */
function partitionsOf(layout, only) {
  if (!unpacked.has(layout) || unpacked.get(layout).only !== only) {
    const partitions = layout.topics
      .filter(({ name }) => !only || name === only)
      .flatMap(({ name, positions, leaders, replicas }) =>
        positions.map((position, i) => ({
          topic: name,
          partition: i,
          position,
          leader: leaders[i],
          replicas: replicas[i],
        })),
      )
      .sort((a, b) => a.position - b.position);
    unpacked.set(layout, { only, partitions, byName: new Map(partitions.map(one => [nameOf(one), one])) });
  }
  return unpacked.get(layout);
}

function nearest(event, partitions) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
    event.currentTarget.getScreenCTM().inverse(),
  );
  if (partitions.length === 0 || Math.hypot(x, y) < INNER_TRACK - 20 || Math.hypot(x, y) > SIZE / 2) {
    return null;
  }
  const position = positionOf(x, y);
  const distance = one => 0.5 - Math.abs(Math.abs(one.position - position) - 0.5);
  return nameOf(partitions.reduce((best, one) => (distance(one) < distance(best) ? one : best)));
}

const readout = one => [
  partitionLink(one),
  h('span', {}, 'leader ', chip(one.leader)),
  h(
    'span',
    {},
    'replicas ',
    one.replicas.map(broker => chip(broker)),
  ),
];

const legend = vnodes =>
  [
    [
      'rim',
      vnodes.positions.length < vnodes.total
        ? `${whole(vnodes.positions.length)} of ${count(vnodes.total, 'vnode')}`
        : count(vnodes.total, 'vnode'),
    ],
    ['leader', 'leader'],
    ['follower', 'follower'],
    ['incoming', 'incoming copy'],
  ].map(([kind, text]) => h('span', { class: `key ${kind}` }, text));
