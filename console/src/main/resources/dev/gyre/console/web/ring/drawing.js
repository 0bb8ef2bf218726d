// The ring. Its rim is the vnodes. Inside, each broker has a track, on which it has a dot for every
// partition that it holds, at the partition's place on the ring.

import { svg } from '../lib/dom.js';
import { colour } from '../lib/parts.js';
import { arc, at, dot, HUB, moveTo, OUTER_TRACK, ray, RIM, SIZE, tracksOf } from './geometry.js';

/** Beyond this, dots would run together, and partitions are drawn as hairlines. */
const MAX_DOTS = 600;
const MAX_MOVE_LINES = 150;
const MIN_LABELLED_GAP = 15;

/**
 * @param brokers each {id, absent}, where absent means that it does not run or is only imagined
 * @param moves each {position, from, to}
 * @param marked a partition to point out
 * @param focus the one broker that is not dimmed
 */
export function drawing({ brokers, vnodes, partitions, moves, marked, focus, centre }, attributes) {
  const { gap, radii } = tracksOf(brokers.map(broker => broker.id));
  const dense = partitions.length > MAX_DOTS;
  const size = dense
    ? Math.max(0.12, 1000 / partitions.length)
    : Math.min(gap * 0.55, 13, 150 / Math.sqrt(partitions.length + 1));
  const mark = (position, broker, length = 0.7) => {
    const radius = radii.get(broker);
    return dense
      ? ray(position, radius - (gap * length) / 2, radius + (gap * length) / 2)
      : dot(position, radius);
  };
  const rim = rimOf(vnodes);
  const dots = dotsOf(partitions, radii, mark);
  const arrivals = (own, targets = own.map(move => mark(move.position, move.to)).join('')) => [
    svg('path', {
      class: 'flowing',
      'stroke-width': Math.max(1.2, size / 5),
      d: moves.length > MAX_MOVE_LINES ? '' : own.map(move => way(move, radii)).join(''),
    }),
    svg('path', { class: 'target', d: targets, 'stroke-width': size * 1.1 }),
    !dense && svg('path', { class: 'hollow', d: targets, 'stroke-width': size * 0.65 }),
  ];
  const layer = ({ id, absent }) =>
    svg(
      'g',
      { class: `layer ${colour(id)} ${focus !== null && focus !== id ? 'dim' : ''}`, 'data-broker': id },
      svg('path', { class: 'vnodes', d: rim.get(id) ?? '' }),
      svg('circle', { class: `lane ${absent ? 'absent' : ''}`, r: radii.get(id), 'stroke-width': gap * 0.8 }),
      svg('circle', { class: `track ${absent ? 'absent' : ''}`, r: radii.get(id) }),
      svg('path', { class: 'follows', d: dots.follows.get(id) ?? '', 'stroke-width': size * 0.6 }),
      svg('path', { class: 'leads', d: dots.leads.get(id) ?? '', 'stroke-width': size }),
      svg('g', {}, arrivals(moves.filter(move => move.to === id))),
      gap >= MIN_LABELLED_GAP &&
        svg('text', { class: 'track-name', transform: moveTo(0, radii.get(id)) }, id),
    );

  return svg(
    'svg',
    {
      id: 'ring',
      class: dense && 'dense',
      viewBox: `${-SIZE / 2} ${-SIZE / 2} ${SIZE} ${SIZE}`,
      ...attributes,
    },
    svg('path', { class: 'spokes', d: dense ? '' : partitions.map(one => spoke(one, radii)).join('') }),
    svg('g', {}, brokers.map(layer)),
    svg('path', { class: 'leaderless', d: dots.leaderless }),
    marked && pointer(marked, radii, size),
    centre,
  );
}

/** A vnode stands for the stretch that ends at it, since a walk from there meets it first. */
function rimOf({ brokers, positions }) {
  const paths = new Map();
  positions.forEach((position, i) => {
    const from = i === 0 ? positions.at(-1) - 0.99999 : positions[i - 1];
    append(paths, brokers[i], arc(from, position, RIM));
  });
  return paths;
}

const drawn = new WeakMap();

/** Kept while the partitions and the tracks stay the same, so that pointing at a large ring is quick. */
function dotsOf(partitions, radii, mark) {
  const tracks = String([...radii.keys()]);
  if (drawn.get(partitions)?.tracks !== tracks) {
    const dots = { tracks, leads: new Map(), follows: new Map(), leaderless: '' };
    for (const { position, leader, replicas } of partitions) {
      replicas
        .filter(broker => radii.has(broker))
        .forEach(broker =>
          broker === leader
            ? append(dots.leads, broker, mark(position, broker))
            : append(dots.follows, broker, mark(position, broker, 0.3)),
        );
      dots.leaderless += leader < 0 ? ray(position, OUTER_TRACK + 14, OUTER_TRACK + 24) : '';
    }
    drawn.set(partitions, dots);
  }
  return drawn.get(partitions);
}

function spoke({ position, replicas }, radii) {
  return ray(
    position,
    RIM - 12,
    Math.min(OUTER_TRACK, ...replicas.map(broker => radii.get(broker) ?? OUTER_TRACK)),
  );
}

const way = ({ position, from, to }, radii) =>
  radii.has(from) ? ray(position, radii.get(from), radii.get(to)) : '';

function pointer({ position, leader, replicas, traced }, radii, size) {
  return svg(
    'g',
    { class: 'pointer' },
    svg('path', { d: ray(position, RIM + 14, traced ? HUB : Math.min(...radii.values()) - 14) }),
    svg('path', {
      class: 'pin',
      d: 'M0,0l-7,-12h14z',
      transform: `${moveTo(position, RIM + 12)} rotate(${360 * position})`,
    }),
    replicas
      .filter(broker => radii.has(broker))
      .map(broker => {
        const [cx, cy] = at(position, radii.get(broker));
        return svg('circle', {
          class: colour(broker),
          cx,
          cy,
          r: Math.max(5, size / 2) + (broker === leader ? 4 : 0),
        });
      }),
  );
}

function append(paths, broker, piece) {
  paths.set(broker, (paths.get(broker) ?? '') + piece);
}
