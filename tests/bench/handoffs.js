// Plays whole handoffs against a running contender: the post's delivery, and then the echo of each of its writes.
import assert from 'node:assert/strict';
import { Agent, request } from 'node:http';
import { bearer, exchange } from '../github/http.js';
import { webhookRequest } from '../github/webhooks.js';
import { labelNames } from '../github/world.js';
import { handoffLabels } from '../support/expect.js';
import { waitFor } from '../support/wait.js';
import { unknown } from './contenders.js';
import { FIRST_SERIAL } from './forum.js';
import { BACKLOG_PATIENCE } from './turn.js';

const LABELS = handoffLabels({ from: 'ironclaw', to: 'hexstrike-ai', severity: 'high' }).join();
const isHandedOff = (discussion) => (
  discussion.comments.length === 1 && discussion.category.name === 'Security Advisories' && labelNames(discussion).join() === LABELS
);

export class Handoffs {
  /** How many handoffs have been finished, and how many echoes answered. */
  count = 0;
  echoes = 0;
  #stage;
  #running;
  #agent = new Agent({ keepAlive: true });
  #nextSerial = FIRST_SERIAL;
  #sent = 0;
  /** By serial number, the functions that tell a handoff of its push, its writes and its failure. */
  #waiting = new Map();

  /** `running` is what takeTurn() gives. Resolves when the deliveries that greeted the contender have been dealt with. */
  static async start(stage, running) {
    const { sink, copies } = running;
    await waitFor(() => sink.replies >= copies.length && sink.pushes >= copies.length, 'the first handoffs');
    const handoffs = new Handoffs(stage, running);
    await handoffs.decided();
    return handoffs;
  }

  constructor(stage, running) {
    this.#stage = stage;
    this.#running = running;
    running.sink.on('push', (serial) => this.#waiting.get(serial)?.pushed());
    running.sink.on('change', (discussion, webhooks) => this.#echo(discussion, webhooks));
  }

  /** Resolves when one handoff is pushed and written, and its echoes are answered. It gives the milliseconds until the push. */
  async one() {
    const serial = this.#nextSerial++;
    const creation = this.#running.forum.creation(serial);
    const steps = {};
    const pushed = new Promise((resolve) => (steps.pushed = resolve)).then(() => performance.now());
    const echoed = new Promise((resolve) => (steps.echoed = resolve));
    const failed = new Promise((_, reject) => (steps.failed = reject));
    const timer = setTimeout(() => steps.failed(new Error(`Discussion ${serial} was never handed off`)), BACKLOG_PATIENCE).unref();
    this.#waiting.set(serial, steps);
    const [sentAt, pushedAt] = await Promise.race([Promise.all([this.#deliver(creation), pushed, echoed]), failed]);
    clearTimeout(timer);
    this.#waiting.delete(serial);
    this.#running.sink.discussions.delete(serial);
    this.count++;
    return pushedAt - sentAt;
  }

  /** Plays one handoff, and resolves to its deliveries. */
  async record() {
    const { forum, sink } = this.#running;
    const webhooks = [forum.creation(this.#nextSerial)];
    const collect = (discussion, echoes) => webhooks.push(...echoes);
    sink.on('change', collect);
    await this.several(1, 1);
    sink.off('change', collect);
    return webhooks;
  }

  async replayIgnored([post, ...echoes]) {
    await this.#deliver(unknown(post), 200);
    await Promise.all(echoes.map((echo) => this.#deliver(unknown(echo), 200)));
  }

  /** Keeps `width` handoffs under way while `more()` holds. Resolves when all are finished and all echoes decided. */
  async #keepGoing(width, more) {
    await Promise.all(Array.from({ length: width }, async () => {
      while (more()) await this.one();
    }));
    await this.decided();
  }

  several(count, width) {
    let left = count;
    return this.#keepGoing(width, () => left-- > 0);
  }

  forSeconds(seconds, width) {
    const end = performance.now() + seconds * 1000;
    return this.#keepGoing(width, () => performance.now() < end);
  }

  /** Fails if anything was done twice, or if a router did not decide each echo as one. */
  async check() {
    const { sink, copies } = this.#running;
    assert.deepEqual([sink.replies, sink.pushes], [this.count + copies.length, this.count + copies.length]);
    if (!copies[0].adminUrl) return;
    const { text } = await this.#admin(copies[0], '/metrics');
    const [, decided] = /^rj_router_decisions_total\{outcome="echo"\} (\d+)/m.exec(text);
    assert.equal(Number(decided), this.echoes, 'echoes that were decided as such');
  }

  #admin({ adminUrl }, path) {
    return exchange(adminUrl + path, { headers: bearer(this.#stage.adminToken), timeout: BACKLOG_PATIENCE });
  }

  /** A router answers a delivery first and decides it afterwards. Probot has done both when it answers. */
  async decided() {
    const [copy] = this.#running.copies;
    if (!copy.adminUrl) return;
    await waitFor(async () => {
      const { journal, outbox } = (await this.#admin(copy, '/api/v1/status')).json;
      return journal.undecided === 0 && outbox.pending === 0;
    }, 'the echoes to be decided', BACKLOG_PATIENCE);
  }

  #echo(discussion, webhooks) {
    const steps = this.#waiting.get(discussion.id);
    if (!steps) return;
    steps.answers = Promise.all([steps.answers, ...webhooks.map((webhook) => this.#deliver(webhook).then(() => this.echoes++))]);
    steps.answers.then(isHandedOff(discussion) ? steps.echoed : undefined, steps.failed);
  }

  /** Sends a webhook to each copy in turn. Resolves, once it is accepted, to the time at which it left. */
  #deliver({ event, json }, accepts = this.#running.accepts) {
    const { copies } = this.#running;
    const { body, ...options } = webhookRequest({ event, json: Buffer.from(json), secret: this.#stage.secret });
    const sentAt = performance.now();
    return new Promise((resolve, reject) => {
      request(copies[this.#sent++ % copies.length].url, { ...options, agent: this.#agent }, (response) => {
        response.resume().on('end', () => (response.statusCode === accepts ? resolve(sentAt) : reject(new Error(`A delivery got ${response.statusCode}`))));
      }).on('error', reject).end(body);
    });
  }
}
