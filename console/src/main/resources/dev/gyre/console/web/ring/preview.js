// What adding or draining a broker would do. The broker only plans it.

import { h } from '../lib/dom.js';
import { largest } from '../lib/format.js';
import { card, field, form, link, notice, quiet, select, whenLoaded } from '../lib/parts.js';
import { go } from '../lib/place.js';
import { use } from '../lib/sources.js';
import { choice } from '../lib/state.js';

/** A plan is much work on a large cluster, so it is made once. */
export function usePreview({ add, weight, rack, drain }) {
  return (add ?? drain) === undefined ? null : use('preview', { add, weight, rack, drain }, { everyMs: 0 });
}

export function previewCard(query, ring, source) {
  const [action, setAction] = choice('action', query.drain === undefined ? 'add' : 'drain');
  const ids = ring.members.map(member => member.id);
  const fields = action === 'add'
    ? [
      field('Id', h('input', { name: 'add', type: 'number', min: 0, required: true, value: query.add ?? largest([...ids, ...ring.drained]) + 1 })),
      field('Weight', h('input', { name: 'weight', type: 'number', step: 'any', required: true, value: query.weight ?? 1 })),
      field('Rack', h('input', { name: 'rack', value: query.rack ?? '', autocomplete: 'off' })),
    ]
    : field('Broker', select({ name: 'drain' }, ids.map(id => [id, `Broker ${id}`]), query.drain));
  const tab = (name, text) =>
    h('button', { id: `preview-${name}`, 'aria-pressed': String(action === name), onclick: () => setAction(name) }, text);

  return card('preview', ['What if', source && link('ring', { only: query.only }, {}, 'Clear')],
    h('div', { class: 'tabs' }, tab('add', 'A broker is added'), tab('drain', 'A broker is drained')),
    form('preview-form', values => go('ring', { only: query.only, ...values }), fields, h('button', {}, 'Preview')),
    source && whenLoaded(source, plan => [
      h('p', { id: 'preview-summary' }, h('b', {}, plan.copies.summary)),
      plan.warnings.map(warning => notice('warn', warning)),
      quiet('Nothing was changed. ', query.drain === undefined
        ? 'A new broker takes this share once it is started, unless automatic moves are off.'
        : ['To do it: ', h('code', {}, `gyre rebalance --drain ${query.drain}`)]),
    ]));
}
