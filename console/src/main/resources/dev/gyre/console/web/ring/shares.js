// What each broker holds beside its share, now or before and after a change.

import { h } from '../lib/dom.js';
import { decimal, largest, whole } from '../lib/format.js';
import { bar, card, chip, colour, quiet, tag } from '../lib/parts.js';
import { choice } from '../lib/state.js';

const NOTHING = { leaders: 0, replicas: 0, leaderShare: 0, replicaShare: 0 };

export function stateOf(member) {
  if (member.lost || !member.alive) {
    return tag('bad', member.lost ? 'lost' : 'down');
  }
  return member.draining ? tag('warn', 'draining') : null;
}

export function sharesCard({ ring, balance }, preview) {
  const [focus, setFocus] = choice('broker', null);
  const [before, after] = preview ? [preview.before, preview.after] : [ring, ring];
  const all = [...before.members, ...after.members];
  const ids = [...new Set(all.map(member => member.id))].sort((a, b) => a - b);

  const row = id => {
    const [old, next] = [before, after].map(side => side.members.find(member => member.id === id));
    const measure = (held, share) => {
      const top = 1.08 * largest(all.flatMap(member => [member[held], member[share]]));
      const [from, to] = [old ?? NOTHING, next ?? NOTHING];
      return h(
        'span',
        { class: 'measure', title: `Its share is ${decimal(to[share])}` },
        h(
          'span',
          {},
          from[held] !== to[held] && h('span', { class: 'quiet' }, `${whole(from[held])} → `),
          whole(to[held]),
        ),
        bar(to[held] / top, colour(id), { mark: to[share] / top, was: from[held] / top }),
      );
    };
    return h(
      'button',
      {
        class: 'plain share',
        'aria-pressed': String(focus === id),
        onclick: () => setFocus(focus === id ? null : id),
      },
      h(
        'span',
        {},
        chip(id),
        ' ',
        old && next
          ? (stateOf(old) ?? h('span', { class: 'quiet' }, old.rack))
          : tag('info', old ? 'leaves' : 'new'),
      ),
      measure('leaders', 'leaderShare'),
      measure('replicas', 'replicaShare'),
    );
  };
  return card(
    'shares',
    preview ? 'Balance, before and after' : 'Balance',
    h(
      'div',
      { class: 'shares' },
      h(
        'div',
        { class: 'share titles' },
        ['Broker', 'Leads', 'Holds'].map(title => h('span', {}, title)),
      ),
      ids.map(row),
    ),
    preview && preview.balanceBefore !== preview.balanceAfter
      ? [
          quiet(h('b', {}, 'Before: '), preview.balanceBefore),
          quiet(h('b', {}, 'After: '), preview.balanceAfter),
        ]
      : quiet(preview?.balanceAfter ?? balance),
  );
}
