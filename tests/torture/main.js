// Plays conversations and --chains while the router is killed and GitHub fails, then checks docs/promises.md at the stand-in.
// Several --routers share a PostgreSQL server behind nginx. --freezes stop one for a while; --restarts crash the server.
// --jobs are handoffs to an agent under `rj-router work`. --runner-kills add one each, and kill a runner at work.
// --upheavals rename and transfer repositories, and step the clock.
// The seed fixes the conversations and the kills' places among them. What a fault strikes also depends on timing.
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { seededRandom } from '../github/faults.js';
import { SampleAgent } from '../support/agent.js';
import { Clock } from '../support/clock.js';
import { formatSettings } from '../support/config.js';
import { startCast, THREADS } from '../support/pipeline.js';
import { sql } from '../support/operator.js';
import { Server } from '../support/postgres.js';
import { AGENT_LOGIN } from '../support/posts.js';
import { Stage } from '../support/stage.js';
import { PATIENCE } from '../support/wait.js';
import { audit } from './audit.js';
import { auditChains } from './chain-audit.js';
import { Chains } from './chains.js';
import { Conversations } from './conversations.js';
import { Fleet } from './fleet.js';
import { Jobs, workerOn } from './jobs.js';
import { READ_LAG, unleash, upheavals } from './mishaps.js';

const DEFAULTS = {
  'conversations': 5000, 'chains': 500, 'jobs': 400, 'kills': 200, 'runner-kills': 100, 'seed': 1, 'installations': 4,
  'routers': 1, 'freezes': 0, 'restarts': 0, 'upheavals': 60,
};
const MAY_BE_ZERO = ['chains', 'jobs', 'kills', 'runner-kills', 'seed', 'freezes', 'restarts', 'upheavals'];
const AGENTS = ['ironclaw', 'hexstrike-ai', 'picoclaw'];
const IMPLEMENTER_CAPACITY = 16;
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

function configure(stage, agents, cast, repositories) {
  const worker = workerOn(stage);
  const settings = {
    threads: THREADS,
    // The first is served by the name that it has at the start.
    repositories: repositories.map(({ fullName, owner }, index) => (index ? `${owner.login}/*` : fullName)),
    agents: [...agents, ...Object.values(cast)].map(({ name, origin, secret }) => ({
      name, logins: [cast[name] ? `${name}[bot]` : AGENT_LOGIN],
      push: { url: `${origin}/push`, secret_file: stage.write(`${name}.secret`, secret) },
      capacity: name === 'implementer' ? IMPLEMENTER_CAPACITY : 'unlimited', acknowledge_within: 'unlimited', respond_within: 'unlimited',
    })).concat(worker),
    checks: { required: ['build', 'test'], settle: '100ms' },
    limits: { offers_per_hour: 'unlimited' },
    github: { timeout: '2s', read_lag: `${READ_LAG}ms`, limit_wait: '20ms' },
    inbox: { lease: '1s' },
    outbox: { retry_min: '10ms' },
    recovery: { every: '200ms' },
    log: { level: 'info' },
  };
  stage.configure({ conf: 'pipeline.conf', settings });
  // The conversations' rules go before the shipped ones.
  const rules = [...agents, worker].map(({ name }) => formatSettings({ name, match: { kind: 'discussion', to: name }, handoff: name, category: 'Security Advisories' }, ' '));
  stage.write('rj-router.conf', readFileSync(stage.configFile, 'utf8').replace(/^rules = \(/m, `$& { ${rules.join(' }, { ')} },`));
}

async function play({ github }, fleet, conversations, chains, jobs, upheave, options) {
  const { conversations: total, kills, freezes, restarts, seed } = options;
  const random = seededRandom(seed + 1);
  const blows = Object.entries({ killOne: kills, freezeOne: freezes, restartDatabase: restarts, upheave: options.upheavals, killRunner: options['runner-kills'] })
    .flatMap(([name, length]) => Array.from({ length }, () => ({ name, place: Math.floor(random() * total) })))
    .sort((a, b) => b.place - a.place);
  const others = { upheave, killRunner: () => jobs.killOne(random()) };
  const crowded = () => github.webhooks.unanswered > MOST_WEBHOOKS_WAITING || conversations.unoffered > MOST_UNOFFERED;
  for (let place = 0; place < total; place++) {
    for (const deadline = Date.now() + 4 * PATIENCE; crowded(); await delay(5)) {
      if (Date.now() > deadline) throw new Error(`Nothing moves after ${place} conversations`);
    }
    conversations.begin();
    while (chains.all.length * total < (place + 1) * options.chains) chains.begin();
    while ((jobs.all.length - jobs.kills) * total < (place + 1) * options.jobs) jobs.begin();
    while (blows.at(-1)?.place === place) {
      await delay(random() * LONGEST_REPRIEVE);
      const { name } = blows.pop();
      await (others[name] ? others[name]() : fleet[name](random()));
    }
    if ((place + 1) % 500 === 0) console.error(`${place + 1} conversations begun, ${fleet.kills} kills`);
  }
  await fleet.thawed();
}

/** Waits, with the faults still on, until no work is left or nothing has moved for long. Resolves to the last status. */
async function drain({ github: { webhooks } }, fleet, conversations, chains, jobs) {
  let [earlierSweep, lastSweep, before, shrankAt] = [0, 0, Infinity, Date.now()];
  for (;;) {
    await delay(200);
    const status = await fleet.status();
    const { journal, outbox, recovery } = status;
    const ended = Date.parse(recovery.last_sweep_at);
    if (ended > lastSweep) [earlierSweep, lastSweep] = [lastSweep, ended];
    const left = journal.undecided + outbox.pending + recovery.wanted + webhooks.unanswered + conversations.answering + chains.moving + jobs.unanswered;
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
  const deleted = webhooks.deliveries.filter(({ kind }) => kind.endsWith('_comment.deleted')).length;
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

async function torture(stage, agents, cast, server, clock, options) {
  const { github } = stage;
  const began = Date.now();
  const repositories = Array.from({ length: options.installations }, (_, index) => github.addRepository(`owner${index}/plane`));
  const everyone = [...agents, ...Object.values(cast)];
  github.widen();
  configure(stage, agents, cast, repositories);
  github.webhooks.concurrency = 16;
  const conversations = new Conversations({ stage, repositories, agents, random: seededRandom(options.seed) });
  const chains = new Chains({ stage, repositories, cast, random: seededRandom(options.seed + 4) });
  const jobs = new Jobs({ stage, repositories, sender: agents[0], random: seededRandom(options.seed + 5) });
  const mishaps = unleash(github, everyone, seededRandom(options.seed + 2));
  const fleet = await Fleet.start(stage, options.routers, server, clock);
  const upheaval = upheavals(github, repositories, clock, conversations, seededRandom(options.seed + 3));
  let passed = false;
  try {
    await jobs.start(fleet.adminOrigins);
    await play(stage, fleet, conversations, chains, jobs, upheaval.strike, options);
    clock.step(-clock.ahead);
    const { outbox } = await drain(stage, fleet, conversations, chains, jobs);
    const seconds = Math.round((Date.now() - began) / 1000);
    console.log(`Seed ${options.seed}: ${conversations.all.length} conversations, ${chains.all.length} chains and ${fleet.kills} kills in ${seconds} s`);
    if (server) console.log(`${options.routers} routers behind nginx: ${fleet.freezes} freezes, ${fleet.restarts} database restarts`);
    console.log(`${jobs.all.length} jobs in ${jobs.runs} runs: ${jobs.kills} runners killed, with ${jobs.interrupted} jobs under way`);
    console.log(`${upheaval.renames} renames, ${upheaval.transfers} transfers, ${upheaval.steps} steps of the clock`);
    console.log(describe(github, everyone, mishaps).join('\n'));
    const unfinished = outbox.pending || outbox.parked ? [JSON.stringify([outbox, sql(stage, "SELECT kind, cause FROM outbox WHERE state = 'parked'")])] : [];
    passed = report({
      ...await auditChains(chains, fleet), ...await jobs.audit(), ...await audit(stage, conversations.all, everyone),
      'outboxes with work left': unfinished,
    });
  } finally {
    await jobs.stop().finally(() => fleet.stop());
    if (!passed) console.error(['The last warnings:', ...fleet.complaints].join('\n'));
  }
  return passed;
}

const options = readOptions();
const clock = new Clock();
const server = options.routers > 1 || options.restarts > 0 ? await Server.start({ env: clock.env }) : undefined;
const stage = await Stage.create({ server });
const agents = await Promise.all(AGENTS.map((name) => SampleAgent.start(stage, name)));
const cast = await startCast(stage);
let passed = false;
try {
  passed = await torture(stage, agents, cast, server, clock, options);
} catch (error) {
  console.error(error);
}
await Promise.all([...agents, ...Object.values(cast)].map((agent) => agent.stop()));
await stage.close();
await server?.close();
clock.close();
console.log(passed ? 'The promises held.' : 'FAILED');
process.exit(passed ? 0 : 1);
