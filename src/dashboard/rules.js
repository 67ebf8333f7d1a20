// The running rules, with their hits.
import { api, withQuery } from './api.js';
import { h } from './dom.js';
import { moment, number } from './format.js';
import { aside, badge, buttonLink, empty, heading, link, placeOfRule, row, table } from './widgets.js';

export async function rulesPage() {
  /** @type {import('./types.js').Rules} */
  const { rules, config_version: version } = await api('rules');
  const most = rules.reduce((top, { hits }) => Math.max(top, hits), 1);
  return [
    heading('Rules', `The rules of configuration ${version}. Choose one to try a change to it.`, buttonLink('playground', 'Open the playground')),
    h('div', { class: 'card' }, !rules.length ? empty('There are no rules', 'Draft the first in the playground.') : table('Rules', {
      Rule: ({ name, shadow, place }) => [row(link(withQuery('playground', { rule: name }), name), shadow && badge('shadow')), placeOfRule(place)],
      Priority: ({ priority }) => String(priority),
      Hits: ({ hits }) => h('div', { class: 'hits' }, h('span', {}, number(hits)), h('progress', { max: most, value: hits, 'aria-hidden': 'true' })),
      'Last hit': (rule) => (rule.last_hit_at ? moment(rule.last_hit_at) : aside('never')),
    }, rules)),
  ];
}
