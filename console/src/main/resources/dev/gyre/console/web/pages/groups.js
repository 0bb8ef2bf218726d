import { h } from '../lib/dom.js';
import { count, whole } from '../lib/format.js';
import { card, cellOf, heading, link, topicLink, whenLoaded } from '../lib/parts.js';
import { use } from '../lib/sources.js';
import { figures, table } from '../lib/table.js';
import { trend } from '../lib/trend.js';

const TOPICS_NAMED = 3;

export function groupsPage() {
  const totalsOf = ({ name }) => use('group-totals', { name }, { everyMs: 5000, minor: true });
  const topics = ({ topics: names }) =>
    h(
      'span',
      { class: 'row' },
      names.slice(0, TOPICS_NAMED).map(topicLink),
      names.length > TOPICS_NAMED && `and ${whole(names.length - TOPICS_NAMED)} more`,
    );
  return [
    heading('Groups'),
    whenLoaded(use('groups', {}, { everyMs: 5000 }), groups =>
      card(
        'groups',
        count(groups.length, 'group'),
        table(
          'groups',
          groups,
          [
            {
              title: 'Group',
              by: group => group.name,
              cell: group => link('group', { name: group.name }, { class: 'name' }, group.name),
            },
            { title: 'Topics', cell: group => cellOf(totalsOf(group), topics) },
            figures('Members', group => group.members),
            {
              title: 'Lag',
              number: true,
              cell: group =>
                cellOf(totalsOf(group), totals =>
                  h('span', { class: 'gauge' }, lagOf(totals), trend(totalsOf(group), totals.lag)),
                ),
            },
          ],
          {
            textOf: group => group.name,
            empty: ['There are none. ', h('code', {}, 'gyre consume TOPIC --group NAME'), ' starts one.'],
          },
        ),
      ),
    ),
  ];
}

export const lagOf = totals => `${whole(totals.lag)}${totals.lagKnown ? '' : ' or more'}`;
