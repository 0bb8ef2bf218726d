// The three things that can be asked of the ring, and the answer to the one that the address holds.

import { h } from '../lib/dom.js';
import { form, link, whenLoaded } from '../lib/parts.js';
import { go } from '../lib/place.js';
import { choice } from '../lib/state.js';
import { addFields, drainFields, previewAnswer } from './preview.js';
import { traceAnswer, traceFields } from './trace.js';

const QUESTIONS = {
  key: { title: 'Follow a key', verb: 'Follow', fields: traceFields, answer: traceAnswer },
  add: { title: 'Add a broker', verb: 'Preview', fields: addFields, answer: previewAnswer },
  drain: { title: 'Drain a broker', verb: 'Preview', fields: drainFields, answer: previewAnswer },
};

/** The source is the answer's, or null while nothing has been asked. */
export function questionsCard(query, known, source) {
  const asked = ['drain', 'add'].find(name => name in query) ?? 'key';
  const [chosen, setOpen] = choice('question', asked);
  const open = source ? asked : chosen;
  const { verb, fields, answer } = QUESTIONS[open];
  const clear = () => go('ring', { only: query.only });
  const tab = ([name, { title }]) =>
    h(
      'button',
      {
        id: `ask-${name}`,
        'aria-pressed': String(name === open),
        onclick: () => {
          setOpen(name);
          clear();
        },
      },
      title,
    );
  return h(
    'section',
    { id: 'questions', class: 'card' },
    h('div', { class: 'tabs' }, Object.entries(QUESTIONS).map(tab)),
    form(
      open,
      values => go('ring', { only: query.only, ...values }),
      fields(query, known),
      h('button', { class: 'primary' }, verb),
    ),
    source && [
      whenLoaded(source, data => answer(data, query)),
      link('ring', { only: query.only }, { class: 'clear' }, 'Clear'),
    ],
  );
}
