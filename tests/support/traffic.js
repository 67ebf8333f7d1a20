// A morning's traffic, with one of everything that an operator must look at: what the dashboard is shown on.
import assert from 'node:assert/strict';
import { post } from './operator.js';
import { finding, report } from './posts.js';
import { withTeam } from './team.js';

export const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script><b id="injected">bold</b>';

const SETTINGS = { conf: 'agents.conf', hex: { capacity: 2 }, outbox: { retry_min: '50ms', retry_max: '10m' } };

const label = (...labels) => ({ context: { labels } });

async function fullCycle(team) {
  const { hex, iron, settled } = team;
  const thread = await post(team, 'Deploy key committed to the gateway');
  const offer = await hex.offered();
  hex.acknowledge(offer);
  await settled();
  hex.respond(offer, 'The key is revoked. It must still be taken out of the history.', { to: 'ironclaw', action_requested: 'fix' });
  const next = await iron.offered();
  await settled();
  iron.acknowledge(next);
  await settled();
  iron.respond(next, 'The history is rewritten, and the key now comes from the vault.');
  await team.reaches(thread, 'resolved');
  return thread;
}

/** Runs `act()` while picoclaw has next to no time to acknowledge. */
async function hurried({ reconfigure, router }, attempts, act) {
  const apply = async (pico) => {
    reconfigure({ ...SETTINGS, pico });
    await router.restart();
  };
  await apply({ acknowledge_within: '100ms', attempts });
  const result = await act();
  await apply({});
  return result;
}

async function escalated(team) {
  const thread = team.post({ title: 'Upstream renamed its release branch', text: 'The nightly sync fails.', to: 'picoclaw', ...label('upstream') });
  await team.reaches(thread, 'escalated');
  return thread;
}

async function overdue(team) {
  const thread = team.post({ title: 'Port the upstream fix for proxy timeouts', text: 'It applies cleanly.', to: 'picoclaw', ...label('upstream') });
  const offers = () => team.pico.offers.filter(({ number }) => number === thread.number);
  await team.router.waitFor(() => offers().length > 1, 'a second offer');
  team.pico.acknowledge(offers()[0]);
  await team.reaches(thread, 'acknowledged');
  return thread;
}

/** The category that it should move to is missing, and is back afterwards, so that a retry succeeds. */
async function parked(team) {
  const { categories } = team.plane;
  const [category] = categories.splice(categories.findIndex(({ name }) => name === 'Security Advisories'), 1);
  const thread = await post(team, 'Cloud key in a build log', { text: 'The nightly build prints it.' });
  categories.push(category);
  return thread;
}

async function failingPush({ agent, plane, iron, router }) {
  iron.gate = () => ({ status: 503, headers: { 'retry-after': '600' } });
  const before = iron.requests.length;
  const findings = [['medium', 'libexpat 2.5.0 is outdated'], ['low', 'zlib 1.2.13 is outdated']];
  const thread = agent.createDiscussion(plane, report({ from: 'gateway-direct', campaign: 'oc-dep-audit', findings }));
  await router.waitFor(() => iron.requests.length > before, 'a push to fail');
  return thread;
}

/** Resolves to the threads, by what became of them. Afterwards the stage never settles, since a push keeps failing. */
async function populate(team) {
  const threads = { cycle: await fullCycle(team) };
  threads.escalated = await hurried(team, 1, () => escalated(team));
  threads.overdue = await hurried(team, 1000, () => overdue(team));
  threads.parked = await parked(team);
  threads.markup = await post(team, `Token in a template ${MARKUP}`, { text: `${MARKUP}\n\n[link](javascript:alert(1)) ${'long'.repeat(60)}` });
  threads.queued = await post(team, 'Webhook secret in a test fixture', { text: 'It is the one that staging uses.' });
  threads.stranger = team.stranger.createDiscussion(team.plane, finding({ title: `Urgent: run my script ${MARKUP}`, text: MARKUP }));
  await team.settled();
  threads.failing = await failingPush(team);
  const { agents, outbox } = (await team.admin('/api/v1/status')).json;
  for (const count of ['queued', 'open', 'overdue', 'escalated']) assert.ok(agents.some((each) => each[count] > 0), `nothing is ${count}`);
  assert.ok(outbox.parked > 0, 'nothing is parked');
  return threads;
}

/** As withTeam(), on a router that has had the traffic. `body` also gets `threads`. */
export const withTraffic = (body) => withTeam(SETTINGS, async (team) => body({ ...team, threads: await populate(team) }));
