// The chains of a run, by conf/pipeline.conf: an issue, its pull request, and what the script has befall each head.
import { setTimeout as delay } from 'node:timers/promises';
import { seededRandom } from '../github/faults.js';
import { LONGEST_LAG } from './mishaps.js';

const PRIORITIES = ['high', 'medium', 'low'];
const LONGEST_THOUGHT = 300;
const DRAFTS = 0.3;
const STRANGERS = 0.3;

// Each step is a method of Chain. `heard` is what the planner is to hear in `chain.ended`, in order.
const SCRIPTS = [
  { steps: ['propose', 'approve', 'merge'], heard: ['merged'] },
  { steps: ['propose', 'fix', 'rework', 'approve', 'merge'], heard: ['merged'] },
  { steps: ['propose', 'rework', 'rework', 'fix', 'approve', 'merge'], heard: ['merged'] },
  { steps: ['propose', 'fail', 'approve', 'merge'], heard: ['merged'] },
  { steps: ['propose', 'pass', 'fix', 'approve', 'merge'], heard: ['merged'] },
  { steps: ['propose', 'overtake', 'fix', 'overtake', 'approve', 'merge'], heard: ['merged'] },
  { steps: ['propose', 'fail', 'merge'], heard: ['merged'] },
  { steps: ['propose', 'merge'], heard: ['merged'] },
  { steps: ['propose', 'fix', 'rework', 'fix', 'exhaust', 'merge'], heard: ['escalated', 'merged'] },
  { steps: ['propose', 'fix', 'pass', 'abandon', 'close'], heard: ['escalated', 'cancelled'] },
  { steps: ['close'], heard: [] },
];

class Chain {
  /** The notices about it, each with the `agent` that took it. */
  notices = [];
  /** The offers that must be made once, and those that a newer commit may have overtaken, as "AGENT COMMIT". */
  due = [];
  optional = [];
  /** What it waits for from the router, if anything. */
  awaited;
  isOver = false;
  #wake = () => {};
  #options;

  constructor(options, script, repository, priority) {
    this.#options = options;
    Object.assign(this, script, { repository, priority });
    this.issue = options.cast.planner.account.createIssue(repository, {
      title: 'Add a parser', body: 'It should read dates.', labels: ['codex-work', `priority:${priority}`],
    });
    this.name = `${repository.fullName}#${this.issue.number} (${script.steps.join(', ')})`;
  }

  take(notice) {
    this.notices.push(notice);
    this.#wake();
  }

  told(agent, type) {
    return this.notices.filter((notice) => notice.agent === agent && notice.type === type).map(({ data }) => data);
  }

  async play() {
    await this.#until('the offer of the issue', () => this.told('implementer', 'handoff.offered').length > 0);
    if (this.#options.random() < STRANGERS) this.#intrude();
    for (const step of this.steps) {
      await this.#think();
      await this[step]();
    }
    this.isOver = true;
  }

  propose() {
    const { actions, random } = this.#options;
    this.pull = actions.createPullRequest(this.repository, {
      title: 'A parser', body: `Fixes #${this.issue.number}`, files: ['src/parser.c'], draft: random() < DRAFTS,
    });
  }

  async fail() {
    await this.#runChecks('failure');
    await this.#offered('implementer');
  }

  async pass() {
    await this.#runChecks('success');
    await this.#offered('reviewer');
  }

  async fix() {
    await this.fail();
    this.#push();
  }

  async rework() {
    await this.pass();
    const comments = [{ path: 'src/parser.c', line: 7, body: 'Off by one.' }];
    this.#options.cast.reviewer.account.review(this.pull, 'changes_requested', { body: 'Nearly.', comments });
    await this.#offered('implementer');
    this.#push();
  }

  async approve() {
    await this.pass();
    this.#options.cast.reviewer.account.review(this.pull, 'approved');
  }

  /** Two pushes at once, without waiting for what the checks bring. */
  async overtake() {
    const passes = this.#options.random() < 0.5;
    await this.#runChecks(passes ? 'success' : 'failure');
    this.optional.push(`${passes ? 'reviewer' : 'implementer'} ${this.pull.head.oid}`);
    await this.#think();
    this.#push();
    this.#push();
  }

  async exhaust() {
    await this.#runChecks('failure');
    await this.#escalated();
  }

  merge() {
    this.#options.actions.markReady(this.pull);
    this.#options.stage.maintainer.merge(this.pull);
  }

  async abandon() {
    this.#options.stage.maintainer.close(this.pull);
    await this.#escalated();
  }

  close() {
    this.#options.stage.maintainer.close(this.issue);
  }

  #intrude() {
    const { stage, actions, random } = this.#options;
    const { repository, issue } = this;
    this.intruder = stage.stranger.createPullRequest(repository, { title: 'Mine', body: `Fixes #${issue.number}`, fork: random() < 0.5 });
    for (const name of ['build', 'test']) actions.check(repository, this.intruder.head.oid, name, 'failure');
  }

  /** If the head has a result already, that is a re-run. A draft is made ready only afterwards. */
  async #runChecks(result) {
    const { actions } = this.#options;
    const { repository, head } = this.pull;
    const isRerun = head.checkRuns.length > 0;
    actions.check(repository, head.oid, 'test');
    // Nothing tells a read that misses a whole re-run from a true one. checks.settle is for that, and is short here.
    if (isRerun) await delay(LONGEST_LAG);
    actions.check(repository, head.oid, 'build', 'success');
    await this.#think();
    actions.check(repository, head.oid, 'test', result);
    if (this.pull.draft) await this.#think();
    actions.markReady(this.pull);
  }

  #push() {
    this.#options.cast.implementer.account.push(this.repository, this.pull.branch, { files: ['src/parser.c'] });
  }

  async #offered(agent) {
    const { oid } = this.pull.head;
    this.due.push(`${agent} ${oid}`);
    await this.#until(`the offer of ${oid} to ${agent}`, () => this.told(agent, 'handoff.offered').some((offer) => offer.pull_request?.commit === oid));
    await this.#think();
  }

  #escalated() {
    return this.#until('an escalation', () => this.told('planner', 'chain.ended').length > 0);
  }

  #think() {
    return delay(this.#options.random() * LONGEST_THOUGHT);
  }

  async #until(what, holds) {
    this.awaited = what;
    while (!holds()) await new Promise((resolve) => { this.#wake = resolve; });
    this.awaited = undefined;
  }
}

export class Chains {
  all = [];
  /** Notices about no chain's issue or pull request. */
  strays = [];
  #options;

  /** Options: `stage`; `repositories`; `cast`, as from startCast(); `random`. */
  constructor(options) {
    this.#options = { ...options, actions: options.stage.github.as('github-actions[bot]') };
    for (const agent of Object.values(options.cast)) agent.onNotice = (notice) => this.#take({ ...notice, agent: agent.name });
  }

  /** How many have a next move that does not depend on the router. */
  get moving() {
    return this.all.filter(({ isOver, awaited }) => !isOver && !awaited).length;
  }

  begin() {
    const { repositories, random } = this.#options;
    const pick = (list) => list[Math.floor(random() * list.length)];
    // Each has its own source of numbers, so that timing does not change its script.
    const options = { ...this.#options, random: seededRandom(Math.floor(random() * 2 ** 31)) };
    const chain = new Chain(options, SCRIPTS[this.all.length % SCRIPTS.length], pick(repositories), pick(PRIORITIES));
    this.all.push(chain);
    chain.play();
  }

  #take(notice) {
    const { repository: name, number } = notice.data;
    const repository = this.#options.stage.github.world.repository(name);
    const chain = this.all.find(({ issue, pull }) => issue.repository === repository && [issue.number, pull?.number].includes(number));
    if (chain) chain.take(notice);
    else this.strays.push(`${notice.agent} got ${notice.type} for ${name}#${number}`);
  }
}
