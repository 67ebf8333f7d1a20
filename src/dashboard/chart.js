// The last day, hour by hour: bars, and the same figures as a table.
import { h, svg } from './dom.js';
import { clock, number } from './format.js';
import { empty, folded, table } from './widgets.js';

/** @typedef {import('./types.js').Hour} Hour */

const SERIES = /** @type {const} */ (['events', 'offered', 'resolved', 'escalated']);
const HOURS_PER_LABEL = 4;

/**
 * Events far outnumber handoffs, so each plot has its own scale. Percentages let it stretch without its text.
 * @param {string} name
 * @param {Hour[]} hours
 * @param {(typeof SERIES)[number][]} series
 */
function plot(name, hours, series) {
  const top = Math.max(1, ...hours.flatMap((hour) => series.map((key) => hour[key])));
  const slot = 100 / hours.length;
  const width = slot * 0.8 / series.length;
  const totals = series.map((key) => `${number(hours.reduce((sum, hour) => sum + hour[key], 0))} ${key}`);
  const bars = hours.flatMap((hour, at) => series.map((key, index) => {
    const height = hour[key] && Math.max(2, 100 * hour[key] / top);
    return svg('rect', { class: key, x: `${slot * (at + 0.1) + width * index}%`, width: `${width}%`, y: `${100 - height}%`, height: `${height}%`, rx: 1.5 },
      svg('title', {}, `${clock(hour.start)}: ${number(hour[key])} ${key}`));
  }));
  return h('div', { class: 'plot' },
    h('div', { class: 'row' }, series.map((key, index) => h('span', { class: `legend ${key}` }, totals[index])),
      h('span', { class: 'aside peak' }, `scale to ${number(top)} an hour`)),
    svg('svg', { role: 'img', 'aria-label': `${name} in the last 24 hours: ${totals.join(', ')}` },
      ['0', '50%', '100%'].map((y) => svg('line', { x1: 0, x2: '100%', y1: y, y2: y })), bars));
}

/** @param {Hour[]} hours */
export function chart(hours) {
  if (!hours.some((hour) => SERIES.some((key) => hour[key]))) return empty('A quiet day', 'No event has arrived in the last 24 hours.');
  return [
    plot('Events', hours, ['events']), plot('Handoffs', hours, ['offered', 'resolved', 'escalated']),
    h('div', { class: 'axis', 'aria-hidden': 'true' },
      hours.filter((_, at) => at % HOURS_PER_LABEL === 0).map(({ start }) => h('span', {}, clock(start)))),
    folded('Show as a table', table('The last day by hour', {
      Hour: ({ start }) => clock(start),
      Events: ({ events }) => number(events),
      Offered: ({ offered }) => number(offered),
      Resolved: ({ resolved }) => number(resolved),
      Escalated: ({ escalated }) => number(escalated),
    }, hours)),
  ];
}
