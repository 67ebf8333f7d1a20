// Handoffs to an agent that several `rj-router work` serve with one token, while they are killed and replaced.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { labelNames } from '../github/index.js';
import { startControl } from '../support/control.js';
import { tokenOf } from '../support/mcp.js';
import { AGENT_LOGIN, finding } from '../support/posts.js';
import { Runner } from '../support/runner.js';
import { waitFor } from '../support/wait.js';
import { breachesAmong, differs } from './audit.js';

const NAME = 'worker';
const SCRIPT = fileURLToPath(new URL('job.sh', import.meta.url));
const RUNNERS = 3;
const JOBS_EACH = 2;
const LAST_WORDS = 500;
const LONGEST_JOB = 300;
/** A kill this soon after a job's end falls around the runner's answer. */
const LONGEST_ANSWER = 10;

/** The agent's settings. A killed router or a step of the clock can cost an attempt too, so there are many. */
export const workerOn = ({ write }) => ({
  name: NAME, logins: [AGENT_LOGIN], token_file: write(`${NAME}.token`, tokenOf(NAME)), capacity: RUNNERS * JOBS_EACH,
  acknowledge_within: '3s', silent_after: '1500ms', respond_within: 'unlimited', attempts: 100,
});

const hasEnded = ({ exitCode, signalCode }) => (exitCode ?? signalCode) !== null;

/** The command lines that hold `text`. A process that has ended has none, even before it is reaped. */
function processesWith(text) {
  return readdirSync('/proc').filter((name) => /^\d+$/.test(name)).flatMap((pid) => {
    try {
      const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
      return words.includes(text) ? [`${pid}: ${words}`] : [];
    } catch {
      return [];
    }
  });
}

export class Jobs {
  /** Each is {name, thread}. */
  all = [];
  /** How often the command was started, how many runners were killed, and how many jobs died with them. */
  runs = 0;
  kills = 0;
  interrupted = 0;
  /** Every runner so far, by the serial number in its command's URL. Each is {runner, origin, running, isKilled}. */
  #runners = [];
  #onNextRun = null;
  #control;
  #options;

  /** Options: `stage`; `repositories`; `sender`, a sample agent; `random`. */
  constructor(options) {
    this.#options = options;
  }

  /** Spreads the runners over these admin listeners. */
  async start(origins) {
    this.#control = await startControl(([serial]) => this.#run(this.#runners[serial]));
    for (let index = 0; index < RUNNERS; index++) await this.#launch(origins[index % origins.length]);
  }

  get unanswered() {
    return this.all.filter(({ thread }) => !labelNames(thread).includes('state:resolved')).length;
  }

  begin() {
    const { stage, repositories, sender, random } = this.#options;
    const serial = this.all.length + 1;
    const thread = stage.agent.createDiscussion(repositories[Math.floor(random() * repositories.length)], finding({
      title: `Job ${serial}`, from: sender.name, to: NAME, finding_fingerprint: `job-${serial}`,
    }));
    this.all.push({ name: `${thread.repository.fullName}#${thread.number}`, thread });
  }

  /** Kills the next runner that starts a job, and replaces it. Kills fall by turns in the job and just after it. */
  async killOne(choice) {
    let victim, finish;
    this.#onNextRun = (member) => new Promise((resolve) => ([victim, finish] = [member, resolve]));
    this.begin();
    await waitFor(() => victim, 'a job to start');
    if (this.kills % 2) finish();
    await delay(choice * (this.kills % 2 ? LONGEST_ANSWER : LONGEST_JOB));
    victim.isKilled = true;
    this.kills++;
    this.interrupted += victim.running;
    await victim.runner.kill();
    await this.#launch(victim.origin);
  }

  /** The breaches of each promise, as lines of text. The runners that are left must have no job either. */
  async audit() {
    const { stage, sender } = this.#options;
    const breaches = breachesAmong(this.all);
    const answers = ({ comments }) => comments.flatMap(({ body }) => /Job (\S+) is done\./.exec(body)?.[1] ?? []);
    const heard = ({ repository, number }) => sender.told('handoff.responded')
      .filter((news) => news.number === number && stage.github.world.repository(news.repository) === repository).map((news) => news.handoff_id);
    const alive = this.#runners.filter(({ isKilled }) => !isKilled);
    const left = () => this.#runners.flatMap(({ runner }, serial) => (
      processesWith(`${this.#control.url}/${serial} `).filter((line) => !line.startsWith(`${runner.child.pid}: `))
    ));
    await waitFor(() => left().length === 0).catch(() => {});
    return {
      'jobs not answered once': breaches(({ thread }) => differs('answers', answers(thread).length, 1)),
      'jobs not resolved once': breaches(({ thread }) => differs('heard', heard(thread), answers(thread))
        || differs('has', labelNames(thread), [`agent:${sender.name}`, 'severity:high', 'state:resolved'])),
      'processes left behind': left(),
      'runners that ended by themselves': alive.filter(({ runner }) => hasEnded(runner.child)).map(({ runner }) => runner.output.slice(-LAST_WORDS)),
    };
  }

  async stop() {
    try {
      await Promise.all(this.#runners.map(({ runner }) => runner?.stop()));
    } finally {
      await this.#control?.stop();
    }
  }

  async #launch(origin) {
    const member = { origin, running: 0, isKilled: false };
    const command = ['sh', SCRIPT, `${this.#control.url}/${this.#runners.push(member) - 1}`];
    member.runner = await Runner.start({ url: origin, token: tokenOf(NAME), args: ['--jobs', `${JOBS_EACH}`], command });
  }

  /** Resolves when a job is to end. That of a killed runner never is, so one that outlives its runner is found. */
  async #run(member) {
    const hold = this.#onNextRun ?? (() => delay(this.#options.random() * LONGEST_JOB));
    this.runs++;
    if (!member.isKilled) {
      this.#onNextRun = null;
      member.running++;
      await hold(member);
      member.running--;
    }
    if (member.isKilled) await new Promise(() => {});
  }
}
