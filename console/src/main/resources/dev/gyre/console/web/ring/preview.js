// What adding or draining a broker would do. The broker only plans it.

import { h } from '../lib/dom.js';
import { largest } from '../lib/format.js';
import { field, notice, quiet, select } from '../lib/parts.js';
import { use } from '../lib/sources.js';

/** A plan is much work on a large cluster, so it is made once. */
export function usePreview({ add, weight, rack, drain }) {
  return (add ?? drain) === undefined ? null : use('preview', { add, weight, rack, drain }, { everyMs: 0 });
}

export function addFields(query, { ring }) {
  const free = largest([...ring.members.map(member => member.id), ...ring.drained]) + 1;
  return [
    field(
      'Id',
      h('input', { name: 'add', type: 'number', min: 0, required: true, value: query.add ?? free }),
    ),
    field(
      'Weight',
      h('input', { name: 'weight', type: 'number', step: 'any', required: true, value: query.weight ?? 1 }),
    ),
    field('Rack', h('input', { name: 'rack', value: query.rack ?? '', autocomplete: 'off' })),
  ];
}

export const drainFields = (query, { ring }) =>
  field(
    'Broker',
    select(
      { name: 'drain' },
      ring.members.map(({ id }) => [id, `Broker ${id}`]),
      query.drain,
    ),
  );

export const previewAnswer = (plan, { drain }) => [
  h('p', { id: 'preview-summary' }, h('b', {}, plan.copies.summary)),
  plan.warnings.map(warning => notice('warn', warning)),
  quiet(
    'Nothing was changed. ',
    drain === undefined
      ? 'A new broker takes this share once it is started, unless automatic moves are off.'
      : ['To do it: ', h('code', {}, `gyre rebalance --drain ${Number(drain)}`)],
  ),
];
