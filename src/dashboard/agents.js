// How each agent has done over a period.
import { api, withQuery } from './api.js';
import { h } from './dom.js';
import { dateAndTime, duration, number } from './format.js';
import { aside, badge, card, empty, heading, link, row, table } from './widgets.js';

/**
 * @typedef {{name: string, offers: number, done: number, failures: number, timeouts: number, passed_on: number, given_up: number,
 *   removed?: boolean, fix_rounds: number, first_attempt_percent?: number, merged_percent?: number, finish_seconds?: number}} Figures
 */

const PERIODS = { '24h': 'Day', '7d': 'Week', '30d': 'Month', '90d': 'Quarter' };

/** @param {number | undefined} value */
const percent = (value) => (value === undefined ? aside('–') : `${value}%`);

/** @param {import('./types.js').Visit} visit */
export async function agentsPage({ query }) {
  const period = query.get('period') ?? '7d';
  /** @type {{since: string, agents: Figures[]}} */
  const { since, agents } = await api(withQuery('agents', { period }));
  const choices = Object.entries(PERIODS).map(([value, name]) => h('a', {
    href: `#/agents?period=${value}`, class: 'button', 'aria-current': value === period && 'true',
  }, name));
  return [
    heading('Agents', ['Since ', dateAndTime(since), '. Work that an agent failed stays its own after a fallback.'], ...choices),
    card('How each has done', !agents.length ? empty('No agents are configured', 'Rules still label and answer posts.') : table('Figures', {
      Agent: ({ name, removed }) => row(link(withQuery('handoffs', { agent: name }), name), removed && badge('removed')),
      Offers: ({ offers }) => number(offers),
      Done: ({ done }) => number(done),
      'First attempt': (agent) => percent(agent.first_attempt_percent),
      Failures: ({ failures }) => number(failures),
      'Time-outs': ({ timeouts }) => number(timeouts),
      'Passed on': (agent) => number(agent.passed_on),
      'Given up': (agent) => number(agent.given_up),
      'Fix rounds': (agent) => number(agent.fix_rounds),
      Merged: (agent) => percent(agent.merged_percent),
      'Time to finish': ({ finish_seconds: seconds }) => (seconds === undefined ? aside('–') : duration(seconds)),
    }, agents)),
  ];
}
