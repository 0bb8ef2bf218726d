// The bar above every page, and the warning below it when the cluster is not well.

import { h } from './lib/dom.js';
import { count } from './lib/format.js';
import { link, notice } from './lib/parts.js';
import { use, useHealth } from './lib/sources.js';
import { redraw } from './lib/state.js';

const SECTIONS = {
  ring: 'Ring',
  brokers: 'Brokers',
  topics: 'Topics',
  groups: 'Groups',
  messages: 'Messages',
};
const THEME_KEY = 'gyre-theme';
const root = document.documentElement;

root.dataset.theme = localStorage.getItem(THEME_KEY) ?? 'system';

export function header(section) {
  const session = use('session', {}, { everyMs: 60_000 }).data;
  const [tone, verdict] = judge(useHealth());
  return h(
    'header',
    {},
    link('ring', {}, { class: 'brand' }, 'Gyre'),
    h(
      'nav',
      { 'aria-label': 'Pages' },
      Object.entries(SECTIONS).map(([page, title]) =>
        link(page, {}, { 'aria-current': page === section && 'page' }, title),
      ),
    ),
    h(
      'div',
      { class: 'session' },
      link('brokers', {}, { id: 'health', class: `pill ${tone}` }, verdict),
      h(
        'span',
        { id: 'session', class: 'quiet' },
        session && `${session.user === null ? '' : `${session.user} · `}via broker ${session.broker}`,
      ),
      h(
        'button',
        { id: 'theme', class: 'plain', 'aria-label': 'Switch between light and dark', onclick: switchTheme },
        '◐',
      ),
    ),
  );
}

export function banner() {
  const { data, error } = useHealth();
  return (
    !error &&
    data?.controller < 0 &&
    notice(
      'bad',
      'The cluster has no controller, or this broker cannot reach ZooKeeper. What is shown may be out of date.',
    )
  );
}

function judge({ data, error }) {
  if (error) {
    return error.forbidden ? ['', 'Health hidden'] : ['bad', 'No answer'];
  }
  if (!data) {
    return ['', 'Checking'];
  }
  if (data.controller < 0) {
    return ['bad', 'No controller'];
  }
  if (data.problems.total > 0) {
    return ['bad', `${count(data.problems.total, 'partition')} unwell`];
  }
  return data.warnings.length > 0 ? ['warn', count(data.warnings.length, 'warning')] : ['good', 'Healthy'];
}

function switchTheme() {
  const dark =
    root.dataset.theme === 'system'
      ? matchMedia('(prefers-color-scheme: dark)').matches
      : root.dataset.theme === 'dark';
  root.dataset.theme = dark ? 'light' : 'dark';
  localStorage.setItem(THEME_KEY, root.dataset.theme);
  redraw();
}
