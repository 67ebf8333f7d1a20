// The running rules, with their hits.
import { api, withQuery } from './api.js';
import { h } from './dom.js';
import { capitalised, moment, number } from './format.js';
import { aside, badge, buttonLink, empty, heading, link, placeOfRule, row, table } from './widgets.js';

/**
 * Says why the files on disk are not what runs, if they are not.
 * @param {import('./types.js').Status} status
 */
export function refusalView({ attention, config: { version, problems = [] } }) {
  const restart = attention.find(({ kind }) => kind === 'restart_needed');
  return (problems.length > 0 || restart !== undefined) && h('div', { class: 'stack' },
    problems.length > 0 && h('div', { class: 'notice bad' }, h('div', {},
      h('strong', {}, `The configuration on disk was refused, so ${version} still runs.`),
      problems.map((problem) => h('div', {}, problem)))),
    restart && h('div', { class: 'notice warn' }, `${capitalised(restart.message)} until the router is restarted.`));
}

export async function rulesPage() {
  /** @type {[import('./types.js').Rules, import('./types.js').Status]} */
  const [{ rules, config_version: version }, status] = await Promise.all([api('rules'), api('status')]);
  const most = rules.reduce((top, { hits }) => Math.max(top, hits), 1);
  return [
    heading('Rules', `The rules of configuration ${version}. Choose one to try a change to it.`, buttonLink('playground', 'Open the playground')),
    refusalView(status),
    h('div', { class: 'card' }, !rules.length ? empty('There are no rules', 'Draft the first in the playground.') : table('Rules', {
      Rule: ({ name, shadow, place }) => [row(link(withQuery('playground', { rule: name }), name), shadow && badge('shadow')), placeOfRule(place)],
      Priority: ({ priority }) => String(priority),
      Hits: ({ hits }) => h('div', { class: 'hits' }, h('span', {}, number(hits)), h('progress', { max: most, value: hits, 'aria-hidden': 'true' })),
      'Last hit': (rule) => (rule.last_hit_at ? moment(rule.last_hit_at) : aside('never')),
    }, rules)),
  ];
}
