// What the middle of the ring shows: the brokers and the copies that pass between them, or a key's walk.

import { svg } from '../lib/dom.js';
import { largest } from '../lib/format.js';
import { colour } from '../lib/parts.js';
import { arc, at, HUB, moveTo } from './geometry.js';

const MAX_CAPTION_CHARS = 18;
const MAX_FLOWS = 60;
const CHORD_APEX = 0.62 * HUB;

export function hub(brokers, flows, title, subtitle) {
  const radius = Math.min(23, (2.4 * HUB) / brokers.length);
  const places = new Map(brokers.map(({ id }, i) => [id, (i + 0.5) / brokers.length]));
  const most = largest(flows.map(flow => flow.count));
  return svg(
    'g',
    { id: 'hub', 'data-key': 'hub' },
    svg(
      'g',
      {},
      flows
        .filter(flow => places.has(flow.from) && places.has(flow.to))
        .slice(0, MAX_FLOWS)
        .map(flow =>
          chord(
            at(places.get(flow.from), HUB),
            at(places.get(flow.to), HUB),
            radius,
            colour(flow.from),
            2 + (4 * flow.count) / most,
          ),
        ),
    ),
    svg(
      'g',
      {},
      brokers.map(({ id, absent }) => bead(id, places.get(id), radius, absent ? 'absent' : '')),
    ),
    caption(title, subtitle),
  );
}

/** The first vnodes clockwise from the partition, spread out so that each can be seen. */
export function walk({ topic, partition, position, leader, walk: vnodes }) {
  const step = Math.min(0.11, 0.9 / vnodes.length);
  const radius = Math.min(21, 2.7 * HUB * step);
  const end = position + step * (vnodes.length + 0.6);
  const beads = vnodes.map(({ broker }, i) => {
    const isFirst = vnodes.findIndex(vnode => vnode.broker === broker) === i;
    return bead(
      broker,
      position + step * (i + 1),
      isFirst ? radius : radius / 3,
      isFirst && broker === leader ? 'owner' : '',
    );
  });
  return svg(
    'g',
    { id: 'walk', 'data-key': 'walk' },
    svg('circle', { class: 'path', r: HUB }),
    svg('path', { class: 'flowing steps', d: arc(position, end, HUB) }),
    svg('path', {
      class: 'pin',
      d: 'M6,0l-12,-7v14z',
      transform: `${moveTo(end, HUB)} rotate(${360 * end})`,
    }),
    svg('circle', { class: 'pin', r: 6, transform: moveTo(position, HUB) }),
    beads,
    caption(`${topic}/${partition}`, leader < 0 ? 'has no leader' : `is led by broker ${leader}`),
  );
}

function bead(broker, position, radius, kind) {
  return svg(
    'g',
    { class: `bead ${colour(broker)} ${kind}`, transform: moveTo(position, HUB) },
    kind === 'owner' && svg('circle', { class: 'halo', r: radius + 6 }),
    svg('circle', { r: radius }),
    radius >= 9 && svg('text', { 'font-size': radius * Math.min(0.85, 2.4 / String(broker).length) }, broker),
  );
}

/** It bends round the caption, and ends in an arrow at the edge of its target. */
function chord(from, to, clearance, tone, width) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const middle = [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];
  const offCentre = Math.hypot(...middle);
  const outward =
    offCentre > 1
      ? middle.map(value => value / offCentre)
      : [dy, -dx].map(value => value / Math.hypot(dx, dy));
  // Between neighbours it bows outwards. Otherwise it passes inside the brokers on its way.
  const apex = offCentre > CHORD_APEX ? offCentre + 20 : CHORD_APEX;
  const bend = outward.map(value => value * (2 * apex - offCentre));
  const heading = Math.atan2(to[1] - bend[1], to[0] - bend[0]);
  const end = [to[0] - (clearance + 14) * Math.cos(heading), to[1] - (clearance + 14) * Math.sin(heading)];
  return svg(
    'g',
    { class: `chord ${tone}` },
    svg('path', { class: 'flowing', d: `M${from}Q${bend} ${end}`, 'stroke-width': width }),
    svg('path', {
      class: 'head',
      d: 'M11,0l-14,-8v16z',
      transform: `translate(${end}) rotate(${(180 * heading) / Math.PI})`,
    }),
  );
}

function caption(title, subtitle) {
  const short = title.length > MAX_CAPTION_CHARS ? `…${title.slice(1 - MAX_CAPTION_CHARS)}` : title;
  return svg(
    'g',
    { class: 'caption' },
    svg('text', { class: 'title', y: -10, 'font-size': Math.min(44, 330 / short.length) }, short),
    svg('text', { y: 28 }, subtitle),
  );
}
