// The copies that are being made, or that a change would call for.

import { h } from '../lib/dom.js';
import { bytes, percent, rate, whole } from '../lib/format.js';
import { bar, card, chip, colour, gauge, notice, partitionLink, quiet, whenLoaded } from '../lib/parts.js';
import { figures, table } from '../lib/table.js';

export function movesCard(source) {
  return card(
    'moves',
    'Moves',
    whenLoaded(source, ({ copies, planning, paused, throttle, dropping, notes }) => [
      h(
        'p',
        {},
        planning && 'A plan is being made. ',
        copies.summary,
        dropping.length > 0 && ' Replaced copies are being dropped.',
      ),
      copies.moves.total > 0 && bar(copies.copied / copies.bytes),
      copies.moves.total > 0 && throttle !== null && quiet(`Each broker copies ${rate(throttle)} at most.`),
      paused &&
        notice(
          'warn',
          'Automatic moves are paused. ',
          h('code', {}, 'gyre rebalance --resume'),
          ' allows them again.',
        ),
      notes.map(note => notice('warn', note)),
    ]),
  );
}

export function copiesCard({ moves }, planned) {
  const progress = ({ to, bytes: size, copied }) => {
    const share = Number(size) > 0 ? Math.max(0, copied) / size : 0;
    return gauge(percent(share), share, colour(to));
  };
  return card(
    'copies',
    planned ? 'Replicas that would be copied' : 'Replicas being copied',
    table(
      'copies',
      moves.first,
      [
        { title: 'Partition', cell: partitionLink },
        { title: 'From', by: move => move.from, cell: move => chip(move.from) },
        { title: 'To', by: move => move.to, cell: move => chip(move.to) },
        figures('Size', move => move.bytes, bytes),
        ...(planned
          ? []
          : [
              { title: 'Copied', number: true, by: move => Number(move.copied), cell: progress },
              { title: 'Note', wide: true, cell: move => move.problem },
            ]),
      ],
      { textOf: move => `${move.topic}/${move.partition}` },
    ),
    moves.first.length < moves.total &&
      quiet(`${whole(moves.first.length)} of the ${whole(moves.total)} are listed and drawn.`),
  );
}
