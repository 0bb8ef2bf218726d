// How the partitions of an elastic topic have split and merged. Keys run across, and time runs down.

import { h, svg } from '../lib/dom.js';
import { keyRange, rate, whole } from '../lib/format.js';
import { card, colour, field, quiet, select } from '../lib/parts.js';
import { choice } from '../lib/state.js';

const ROW = 40;
const MAX_ROWS = 10;
const MIN_COLUMN = 116;

export function lineageCard(partitions, rates) {
  const roots = partitions
    .filter(one => one.parents.length === 0 && one.children.length > 0)
    .map(one => String(one.id));
  if (roots.length === 0) {
    return null;
  }
  const [root, setRoot] = choice('root', roots[0]);
  const family = partitions.filter(one => String(one.range.root) === root);
  return card(
    'lineage',
    'Splits and merges',
    roots.length > 1 &&
      h(
        'div',
        { class: 'row' },
        field(
          'Of original partition',
          select(
            { onchange: event => setRoot(event.target.value) },
            roots.map(id => [id, id]),
            root,
          ),
        ),
      ),
    chart(family, rates),
  );
}

function chart(family, rates) {
  // Parents have lower ids than their children, and so come first.
  const born = new Map();
  family.forEach(one => born.set(one.id, Math.max(-1, ...one.parents.map(parent => born.get(parent))) + 1));
  const rows = Math.max(...born.values()) + 1;
  const skipped = Math.max(0, rows - MAX_ROWS);
  const ended = one => (one.children.length > 0 ? born.get(one.children[0]) : rows);
  const shown = family.filter(one => ended(one) > skipped);
  // A busy range is a narrow one, so all get the same width.
  const cuts = [...new Set(shown.flatMap(one => [Number(one.range.from), Number(one.range.to)]))].sort(
    (a, b) => a - b,
  );
  const across = cut => (100 * cuts.indexOf(Number(cut))) / (cuts.length - 1);

  const box = one => {
    const top = Math.max(0, born.get(one.id) - skipped);
    const [from, to] = [across(one.range.from), across(one.range.to)];
    return svg(
      'svg',
      {
        class: one.sealed ? 'sealed' : colour(one.leader),
        x: `${from}%`,
        width: `${to - from}%`,
        y: top * ROW,
        height: (ended(one) - skipped - top) * ROW,
      },
      svg(
        'title',
        {},
        `Partition ${one.id}: keys ${keyRange(one.range)}, ${one.sealed ? 'sealed' : `led by broker ${one.leader}`}`,
      ),
      svg('rect', { width: '100%', height: '100%', rx: 8 }),
      svg(
        'text',
        { x: '50%', y: '50%' },
        svg('tspan', { class: 'id' }, one.id),
        ' · ',
        one.sealed ? 'sealed' : rate(rates.get(one.id)?.bytesPerSecond ?? -1),
      ),
    );
  };
  const width = MIN_COLUMN * (cuts.length - 1);
  return [
    h(
      'div',
      { class: 'scroller' },
      svg('svg', { class: 'lineage', width, height: (rows - skipped) * ROW }, shown.map(box)),
    ),
    quiet(
      'Keys run from left to right, and each partition goes on in those below it. The colour is its leader’s.',
      skipped > 0 && ` The first ${whole(skipped)} generations are left out.`,
    ),
  ];
}
