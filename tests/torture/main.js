// Plays conversations while the router is killed and GitHub fails, then checks docs/promises.md at the stand-in.
// Several --routers share a PostgreSQL server behind nginx. --freezes stop one for a while; --restarts crash the server.
// --upheavals rename and transfer repositories, and step the clock.
// The seed fixes the conversations and the kills' places among them. What a fault strikes also depends on timing.
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { seededRandom } from '../github/faults.js';
import { SampleAgent } from '../support/agent.js';
import { Clock } from '../support/clock.js';
import { Server } from '../support/postgres.js';
import { AGENT_LOGIN } from '../support/posts.js';
import { Stage } from '../support/stage.js';
import { PATIENCE } from '../support/wait.js';
import { audit } from './audit.js';
import { Conversations } from './conversations.js';
import { Fleet } from './fleet.js';
import { READ_LAG, unleash, upheavals } from './mishaps.js';

const DEFAULTS = { conversations: 5000, kills: 200, seed: 1, installations: 4, routers: 1, freezes: 0, restarts: 0, upheavals: 60 };
const MAY_BE_ZERO = ['kills', 'seed', 'freezes', 'restarts', 'upheavals'];
const AGENTS = ['ironclaw', 'hexstrike-ai', 'picoclaw'];
const MOST_WEBHOOKS_WAITING = 50;
const MOST_UNOFFERED = 400;
const LONGEST_REPRIEVE = 300;
const BREACHES_SHOWN = 3;

function readOptions() {
  const { values } = parseArgs({ options: Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: 'string' }])) });
  return Object.fromEntries(Object.entries({ ...DEFAULTS, ...values }).map(([name, value]) => {
    const least = MAY_BE_ZERO.includes(name) ? 0 : 1;
    if (!/^\d+$/.test(value) || value < least) throw new Error(`--${name} must be a whole number from ${least}, not "${value}"`);
    return [name, Number(value)];
  }));
}

function settingsFor(stage, agents, repositories) {
  return {
    // The first is served by the name that it has at the start.
    repositories: repositories.map(({ fullName, owner }, index) => (index ? `${owner.login}/*` : fullName)),
    agents: agents.map(({ name, origin, secret }) => ({
      name, logins: [AGENT_LOGIN], push: { url: `${origin}/push`, secret_file: stage.write(`${name}.secret`, secret) },
      capacity: 'unlimited', acknowledge_within: 'unlimited', respond_within: 'unlimited',
    })),
    rules: agents.map(({ name }) => ({ name, match: { to: name }, handoff: name, category: 'Security Advisories' })),
    limits: { offers_per_hour: 'unlimited' },
    github: { timeout: '2s', read_lag: `${READ_LAG}ms`, limit_wait: '20ms' },
    outbox: { retry_min: '10ms' },
    recovery: { every: '200ms' },
    log: { level: 'info' },
  };
}

async function play({ github }, fleet, conversations, upheave, options) {
  const { conversations: total, kills, freezes, restarts, seed } = options;
  const random = seededRandom(seed + 1);
  const blows = Object.entries({ killOne: kills, freezeOne: freezes, restartDatabase: restarts, upheave: options.upheavals })
    .flatMap(([name, length]) => Array.from({ length }, () => ({ name, place: Math.floor(random() * total) })))
    .sort((a, b) => b.place - a.place);
  const crowded = () => github.webhooks.unanswered > MOST_WEBHOOKS_WAITING || conversations.unoffered > MOST_UNOFFERED;
  for (let place = 0; place < total; place++) {
    for (const deadline = Date.now() + 4 * PATIENCE; crowded(); await delay(5)) {
      if (Date.now() > deadline) throw new Error(`Nothing moves after ${place} conversations`);
    }
    conversations.begin();
    while (blows.at(-1)?.place === place) {
      await delay(random() * LONGEST_REPRIEVE);
      const { name } = blows.pop();
      await (name === 'upheave' ? upheave() : fleet[name](random()));
    }
    if ((place + 1) % 500 === 0) console.error(`${place + 1} conversations begun, ${fleet.kills} kills`);
  }
  await fleet.thawed();
}

/** Waits, with the faults still on, until no work is left or nothing has moved for long. Resolves to the last status. */
async function drain({ github: { webhooks } }, fleet, conversations) {
  let [earlierSweep, lastSweep, before, shrankAt] = [0, 0, Infinity, Date.now()];
  for (;;) {
    await delay(200);
    const status = await fleet.status();
    const { journal, outbox, recovery } = status;
    const ended = Date.parse(recovery.last_sweep_at);
    if (ended > lastSweep) [earlierSweep, lastSweep] = [lastSweep, ended];
    const left = journal.undecided + outbox.pending + recovery.wanted + webhooks.unanswered + conversations.answering;
    const lastWebhook = webhooks.attempts.at(-1)?.time ?? Date.now();
    if (left > 0 && left < before) shrankAt = Date.now();
    before = left;
    // Only a sweep that began after the last webhook has seen the whole delivery log.
    if ((left === 0 && earlierSweep > lastWebhook) || Date.now() - Math.max(lastWebhook, shrankAt) > 4 * PATIENCE) return status;
  }
}

function describe({ requests, webhooks }, agents, mishaps) {
  const pushes = agents.reduce((sum, agent) => sum + agent.requests.length, 0);
  const recovered = requests.filter(({ kind, status }) => kind === 'delivery' && status === 200).length;
  const deleted = webhooks.deliveries.filter(({ kind }) => kind === 'discussion_comment.deleted').length;
  return [
    `${requests.length} requests to GitHub: ${requests.filter(({ fault }) => fault).length} met a fault`,
    `${webhooks.deliveries.length} webhooks: ${mishaps.dropped} dropped, ${mishaps.duplicated} duplicated, `
      + `${mishaps.delayed} delayed; ${recovered} fetched from the log`,
    `${pushes} pushes: ${mishaps.refused} refused`,
    `${deleted} second comments deleted`,
  ];
}

/** Prints the breaches, and says whether there were none. */
function report(breaches) {
  for (const [promise, lines] of Object.entries(breaches)) {
    console.log(`${lines.length} ${promise}`);
    for (const line of lines.slice(0, BREACHES_SHOWN)) console.log(`    ${line}`);
  }
  return Object.values(breaches).every((lines) => lines.length === 0);
}

async function torture(stage, agents, server, clock, options) {
  const { github } = stage;
  const began = Date.now();
  const repositories = Array.from({ length: options.installations }, (_, index) => github.addRepository(`owner${index}/plane`));
  stage.configure({ settings: settingsFor(stage, agents, repositories) });
  github.webhooks.concurrency = 16;
  const conversations = new Conversations({ stage, repositories, agents, random: seededRandom(options.seed) });
  const mishaps = unleash(github, agents, seededRandom(options.seed + 2));
  const fleet = await Fleet.start(stage, options.routers, server, clock);
  const upheaval = upheavals(github, repositories, clock, conversations, seededRandom(options.seed + 3));
  let passed = false;
  try {
    await play(stage, fleet, conversations, upheaval.strike, options);
    clock.step(-clock.ahead);
    const { outbox } = await drain(stage, fleet, conversations);
    const seconds = Math.round((Date.now() - began) / 1000);
    console.log(`Seed ${options.seed}: ${conversations.all.length} conversations and ${fleet.kills} kills in ${seconds} s`);
    if (server) console.log(`${options.routers} routers behind nginx: ${fleet.freezes} freezes, ${fleet.restarts} database restarts`);
    console.log(`${upheaval.renames} renames, ${upheaval.transfers} transfers, ${upheaval.steps} steps of the clock`);
    console.log(describe(github, agents, mishaps).join('\n'));
    const unfinished = outbox.pending || outbox.parked ? [JSON.stringify(outbox)] : [];
    passed = report({ ...await audit(github, conversations.all, agents), 'outboxes with work left': unfinished });
  } finally {
    await fleet.stop();
    if (!passed) console.error(['The last warnings:', ...fleet.complaints].join('\n'));
  }
  return passed;
}

const options = readOptions();
const clock = new Clock();
const server = options.routers > 1 || options.restarts > 0 ? await Server.start({ env: clock.env }) : undefined;
const stage = await Stage.create({ server });
const agents = await Promise.all(AGENTS.map((name) => SampleAgent.start(stage, name)));
let passed = false;
try {
  passed = await torture(stage, agents, server, clock, options);
} catch (error) {
  console.error(error);
}
await Promise.all(agents.map((agent) => agent.stop()));
await stage.close();
await server?.close();
clock.close();
console.log(passed ? 'The promises held.' : 'FAILED');
process.exit(passed ? 0 : 1);
