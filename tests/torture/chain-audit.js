// Checks what is promised of chains against the stand-in, the sample agents and the routers' store.
import { labelNames } from '../github/index.js';
import { breachesAmong, differs } from './audit.js';

const FIX_ROUNDS = 3;
const UNFINISHED = ['queued', 'open', 'acknowledged'];

const offersTo = (chain, agent) => chain.told(agent, 'handoff.offered');
const fixes = (chain) => offersTo(chain, 'implementer').filter(({ kind }) => kind === 'pull_request');

function wrongRounds(chain) {
  const made = ['implementer', 'reviewer', 'spare'].flatMap((agent) => (
    offersTo(chain, agent).filter(({ kind }) => kind === 'pull_request').map((offer) => `${agent} ${offer.pull_request.commit}`)
  ));
  const overtaken = chain.optional.filter((offer) => made.includes(offer));
  return differs('had', made.sort(), [...chain.due, ...overtaken].sort());
}

function lacksCause({ checks, review }) {
  return review ? review.comments?.[0]?.body !== 'Off by one.' : checks?.[0]?.name !== 'test';
}

function wrongLabels({ issue, pull, priority, steps, due }) {
  const labels = (state) => (state ? ['agent:planner', `severity:${priority}`, `state:${state}`] : []);
  // Closing a thread cancels what is unfinished, and leaves an escalation as it is.
  const state = steps.includes('merge') ? 'resolved' : pull && 'escalated';
  const ofIssue = ['codex-work', `priority:${priority}`, ...labels(state)];
  return differs('the issue has', labelNames(issue), ofIssue.sort())
    || (pull && differs('the pull request has', labelNames(pull), labels(due.length > 0 && 'resolved')));
}

/** The router comments once for each handoff that it opens, and once for an issue that it escalates. */
function wrongComments({ issue, pull, steps, due, optional }) {
  const bodies = pull?.comments.map(({ body }) => body) ?? [];
  const least = due.length + Number(steps.includes('exhaust'));
  if (new Set(bodies).size < bodies.length) return 'a comment stands twice in the pull request';
  if (bodies.length < least || bodies.length > least + optional.length) return `the pull request has ${bodies.length} comments for ${least} handoffs`;
  return differs("the issue's comments are", issue.comments.length, 1 + Number(steps.includes('abandon')));
}

/** The breaches of each promise, as lines of text. */
export async function auditChains({ all, strays }, fleet) {
  const breaches = breachesAmong(all);
  const left = await Promise.all(['implementer', 'reviewer'].flatMap((agent) => UNFINISHED.map((state) => fleet.handoffs({ agent, state }))));
  return {
    'chains stuck': breaches(({ isOver, awaited }) => !isOver && `it waits for ${awaited}`),
    'issues not offered once': breaches((each) => differs('offers', offersTo(each, 'implementer').length - fixes(each).length, 1)),
    'heads not handed off once': breaches(wrongRounds),
    'fixes without their cause': breaches((each) => fixes(each).some(lacksCause) && 'no failed check, or no inline comment'),
    'chains past fix_rounds': breaches((each) => fixes(each).length > FIX_ROUNDS && `${fixes(each).length} rounds`),
    'handoffs left in chains': left.flat().map(({ thread, agent, state }) => `${thread}: ${agent} ${state}`),
    'chains with a wrong end': breaches((each) => differs('heard', each.told('planner', 'chain.ended').map(({ result }) => result), each.heard)),
    "strangers' pull requests served": [
      ...strays, ...breaches(({ intruder }) => intruder && differs('it has', [...labelNames(intruder), ...intruder.comments.map(({ body }) => body)], [])),
    ],
    'chains with wrong comments': breaches(wrongComments),
    'chains with wrong labels': breaches(wrongLabels),
  };
}
