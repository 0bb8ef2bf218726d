// Draws the page that the address names, whenever the address, the data or the user's choices change.

import { h, patch } from './lib/dom.js';
import { currentPlace } from './lib/place.js';
import { endFrame } from './lib/sources.js';
import { forgetChoices, onRedraw, redraw } from './lib/state.js';
import { banner, header } from './header.js';
import { brokersPage } from './pages/brokers.js';
import { groupPage } from './pages/group.js';
import { groupsPage } from './pages/groups.js';
import { messagesPage } from './pages/messages.js';
import { ringPage } from './pages/ring.js';
import { topicPage } from './pages/topic.js';
import { topicsPage } from './pages/topics.js';

const PAGES = new Map([
  ['ring', { section: 'ring', draw: ringPage }],
  ['brokers', { section: 'brokers', draw: brokersPage }],
  ['topics', { section: 'topics', draw: topicsPage }],
  ['topic', { section: 'topics', draw: topicPage }],
  ['groups', { section: 'groups', draw: groupsPage }],
  ['group', { section: 'groups', draw: groupPage }],
  ['messages', { section: 'messages', draw: messagesPage }],
]);

const app = document.getElementById('app');
let shown;

onRedraw(() => {
  const { page: named, query } = currentPlace();
  const page = PAGES.has(named) ? named : 'ring';
  const { section, draw } = PAGES.get(page);
  const name = `${page} ${query.name ?? ''}`;
  const arrived = shown !== undefined && name !== shown;
  shown = name;
  if (arrived) {
    forgetChoices();
  }
  const main = h('main', { tabindex: -1, 'data-key': name }, banner(), draw(query));
  patch(app, h('div', { id: 'app' }, header(section), main));
  endFrame();
  document.title = `${app.querySelector('h1').textContent} · Gyre`;
  if (arrived) {
    app.querySelector('main').focus({ preventScroll: true });
    scrollTo(0, 0);
  }
});

addEventListener('hashchange', redraw);
redraw();
