// Checks the promises against what the stand-in and the sample agents hold.
import { labelNames } from '../github/index.js';
import { sql } from '../support/operator.js';

const CATEGORY = 'Security Advisories';

export const breachesAmong = (all) => (fault) => all.flatMap((each) => (fault(each) ? `${each.name}: ${fault(each)}` : []));
export const differs = (what, seen, expected) => `${seen}` !== `${expected}` && `${what} [${seen}], not [${expected}]`;

function expectedLabels({ from, to, severity, state }) {
  if (state === 'cancelled') return [];
  const waiting = state === 'resolved' ? [] : [`handoff:${to.name}`];
  return [`agent:${from.name}`, ...waiting, `severity:${severity}`, `state:${state}`];
}

/** Delivers everything once more. What a router then takes as new was missing from the store. */
async function lostEvents(stage) {
  const { auth, webhooks } = stage.github;
  // Whatever else the sweep has passed over is sent, and so counts as lost.
  // One that it has doubted and fetched is not stored either, if it proves to be the echo of a label or a move.
  const passedOver = new Set(sql(stage, `SELECT guid FROM missed WHERE state = 'echo'
    OR state = 'stored' AND passed_in IS NOT NULL AND action IN ('labeled', 'unlabeled', 'category_changed')`).map(({ guid }) => guid));
  const isSparedEcho = ({ guid, payload }) => passedOver.has(guid) && payload.sender.login === auth.app.login;
  // A webhook of CI is only a hint, and is not stored.
  const stored = webhooks.deliveries.filter(({ payload }) => payload.discussion ?? payload.issue ?? payload.pull_request);
  const attempts = await Promise.all(stored.filter((delivery) => !isSparedEcho(delivery)).map((delivery) => webhooks.send(delivery)));
  return attempts.filter(({ status }) => status !== 200).map(({ delivery: { kind, payload }, status }) => (
    `${payload.repository.full_name}#${(payload.discussion ?? payload.issue ?? payload.pull_request).number}: ${kind} was answered ${status}`
  ));
}

function countNotices(agents, type) {
  const counts = new Map();
  for (const agent of agents) {
    for (const { handoff_id: id } of agent.told(type)) {
      const key = `${agent.name} ${id}`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
  }
  return ({ from, offers }) => counts.get(`${from.name} ${offers[0]?.id}`) ?? 0;
}

/** The breaches of each promise, as lines of text. */
export async function audit(stage, conversations, agents) {
  const { auth } = stage.github;
  const [responsesHeard, cancellationsHeard] = ['handoff.responded', 'handoff.cancelled'].map((type) => countNotices(agents, type));
  // What was yet to be written in a thread that left is dropped.
  const stays = ({ steps }) => !steps.includes('transfer');
  const replies = ({ thread }) => thread.comments.filter(({ author }) => author?.login === `${auth.app.slug}[bot]`).length;
  const breaches = breachesAmong(conversations);
  return {
    'replies missing': breaches((each) => stays(each) && replies(each) === 0 && 'no reply'),
    'comments standing twice': breaches((each) => stays(each) && replies(each) > 1 && `${replies(each)} replies`),
    'threads with wrong labels': breaches((each) => stays(each) && differs('has', labelNames(each.thread), expectedLabels(each))),
    'threads not moved': breaches((each) => stays(each) && differs('is in', each.thread.category.name, CATEGORY)),
    'offers missing or made twice': breaches(({ offers, to }) => differs('went to', offers.map(({ agent }) => agent.name), to.name)),
    'responses not passed on once': breaches((each) => differs('heard', responsesHeard(each), Number(each.state === 'resolved'))),
    'handoffs ended untold': breaches((each) => differs('heard', cancellationsHeard(each), Number(each.state === 'cancelled'))),
    'pushes that did not verify': agents.flatMap(({ faults }) => faults),
    // Last, since it makes up for what it finds.
    'events lost': await lostEvents(stage),
  };
}
