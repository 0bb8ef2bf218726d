import { h } from '../lib/dom.js';
import { decimal, largest, whole } from '../lib/format.js';
import {
  card,
  chip,
  colour,
  gauge,
  heading,
  link,
  notice,
  partitionLink,
  quiet,
  stats,
  tag,
  whenLoaded,
} from '../lib/parts.js';
import { use, useHealth } from '../lib/sources.js';
import { figures, table } from '../lib/table.js';
import { stateOf } from '../ring/shares.js';

export function brokersPage() {
  return [
    heading('Brokers'),
    whenLoaded(use('brokers'), brokers),
    card('problems', 'Health', whenLoaded(useHealth(), health)),
  ];
}

function brokers({ ring, balance, controller, addresses }) {
  const { members } = ring;
  const measure = (title, held, share) => {
    const top = 1.08 * largest(members.flatMap(member => [member[held], member[share]]));
    return {
      ...figures(title, member => member[held]),
      cell: member =>
        gauge(
          [whole(member[held]), h('span', { class: 'quiet' }, ` / ${decimal(member[share])}`)],
          member[held] / top,
          colour(member.id),
          { mark: member[share] / top },
        ),
    };
  };
  const sum = figure => whole(members.reduce((total, member) => total + member[figure], 0));
  return [
    stats({
      Running: `${members.filter(member => member.alive).length} of ${members.length}`,
      Controller: controller < 0 ? 'None' : `Broker ${controller}`,
      'Partitions led': sum('leaders'),
      Replicas: sum('replicas'),
    }),
    card(
      'brokers',
      'On the ring',
      table(
        'brokers',
        members,
        [
          { title: 'Broker', by: member => member.id, cell: member => chip(member.id) },
          {
            title: 'State',
            cell: member => [
              stateOf(member) ?? tag('good', 'running'),
              member.id === controller && tag('info', 'controller'),
            ],
          },
          { title: 'Address', cell: member => h('code', {}, addresses[member.id] ?? '') },
          { title: 'Rack', by: member => member.rack, cell: member => member.rack },
          figures('Weight', member => member.weight, String),
          figures('Vnodes', member => member.vnodes),
          measure('Leads / share', 'leaders', 'leaderShare'),
          measure('Holds / share', 'replicas', 'replicaShare'),
          {
            title: '',
            cell: member => !member.draining && link('ring', { drain: member.id }, {}, 'Preview drain'),
          },
        ],
        { textOf: member => `${member.id} ${member.rack} ${addresses[member.id] ?? ''}` },
      ),
      quiet(balance),
      ring.drained.length > 0 &&
        quiet(
          'Drained, empty and safe to stop: ',
          ring.drained.map(id => chip(id)),
        ),
    ),
  ];
}

function health({ problems, warnings }) {
  return [
    warnings.map(warning => notice('warn', warning)),
    table(
      'problems',
      problems.first,
      [
        { title: 'Partition', cell: partitionLink },
        { title: 'Problem', wide: true, cell: one => one.problem },
      ],
      {
        textOf: one => `${one.topic}/${one.partition} ${one.problem}`,
        empty: 'Every partition has a leader that answers, and all its replicas in sync.',
      },
    ),
    problems.first.length < problems.total &&
      quiet(`These are the first ${whole(problems.first.length)} of ${whole(problems.total)}.`),
  ];
}
