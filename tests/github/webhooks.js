// Signs and sends a webhook for each change, one at a time and in order unless a test says otherwise.
// Like GitHub, it never sends one again by itself, and keeps a log of the attempts.
import { createHmac, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { may } from './auth.js';
import { exchange } from './http.js';
import { stringify } from './json.js';
import { EVENT_PERMISSIONS } from './kinds.js';
import { changePayload } from './payloads.js';

const FIRST_ATTEMPT_ID = 3801234567890123457n;
const always = () => true;

export const sign = (secret, body, hash = 'sha256') => `${hash}=${createHmac(hash, secret).update(body).digest('hex')}`;

/** The headers and body of a delivery of this JSON text. Without a secret there is no signature. */
export function webhookRequest({ event, json, secret, form = false, guid = randomUUID() }) {
  const body = form ? new URLSearchParams({ payload: json }).toString() : json;
  const headers = {
    'User-Agent': 'GitHub-Hookshot/0000000',
    'Content-Type': form ? 'application/x-www-form-urlencoded' : 'application/json',
    'X-GitHub-Event': event,
    'X-GitHub-Delivery': guid,
    'X-GitHub-Hook-ID': '1',
    ...(secret && { 'X-Hub-Signature': sign(secret, body, 'sha1'), 'X-Hub-Signature-256': sign(secret, body) }),
  };
  return { method: 'POST', headers, body };
}

export class Webhooks {
  /** Each is {guid, event, action, kind, payload, hook}, oldest first. */
  deliveries = [];
  /** Each is {id, delivery, time, redelivery, status, answer}; `status` is 0 if nobody answered. */
  attempts = [];
  held = [];
  /** How many may be under way at once. */
  concurrency = 1;
  #world;
  #app;
  #hooks = [];
  #interceptors = new Set();
  #queues = [];
  #sent = 0;
  #unanswered = 0;
  #nextId = FIRST_ATTEMPT_ID;

  constructor(world, app) {
    this.#app = app;
    this.#world = world;
    world.on('change', (change) => this.#announce(change));
  }

  /** Adds a hook, of `style` "app" or "repository". Its fields may be changed later. */
  add({ url, secret, style = 'app', form = false }) {
    this.#hooks.push({ url, secret, style, form });
    return this.#hooks.at(-1);
  }

  get appHook() {
    return this.#hooks.find(({ style }) => style === 'app');
  }

  /** Keeps matching deliveries back until release(). Like drop() and duplicate(), returns its undoing. */
  hold(when = always) {
    return this.#intercept('hold', when, (delivery) => this.held.push(delivery));
  }

  /** Loses matching deliveries. The log shows them as failed. */
  drop(when = always) {
    return this.#intercept('drop', when, (delivery) => this.#log(delivery, { status: 0, redelivery: false }));
  }

  duplicate(when = always) {
    return this.#intercept('duplicate', when, (delivery) => [this.send(delivery), this.send(delivery)]);
  }

  /** Sends matching deliveries `milliseconds()` late, so that others overtake them. */
  delay(milliseconds, when = always) {
    return this.#intercept('delay', when, async (delivery) => {
      this.#unanswered++;
      await sleep(milliseconds());
      this.send(delivery);
      this.#unanswered--;
    });
  }

  /** Stops holding, and sends what was held in the order that `arrange` returns. */
  release(arrange = (deliveries) => deliveries) {
    for (const each of this.#interceptors) if (each.name === 'hold') this.#interceptors.delete(each);
    return Promise.all(arrange(this.held.splice(0)).map((delivery) => this.send(delivery)));
  }

  ping(hook) {
    return this.send(this.#add(hook, randomUUID(), 'ping', { zen: 'Mind the gap.', hook_id: 1 }));
  }

  /** Sends a delivery, whatever is being held or dropped. Resolves to the attempt. */
  send(delivery, { redelivery = false } = {}) {
    this.#unanswered++;
    const turn = this.#sent++ % this.concurrency;
    const queue = this.#queues[turn] ?? Promise.resolve();
    this.#queues[turn] = queue.then(() => this.#attempt(delivery, redelivery)).finally(() => this.#unanswered--);
    return this.#queues[turn];
  }

  /** The place in `attempts` that an attempt with this id has, or would have. */
  placeOf(id) {
    return Number(BigInt(id) - FIRST_ATTEMPT_ID);
  }

  get unanswered() {
    return this.#unanswered;
  }

  get idle() {
    return this.#unanswered === 0;
  }

  #intercept(name, when, handle) {
    const interceptor = { name, when, handle };
    this.#interceptors.add(interceptor);
    return () => this.#interceptors.delete(interceptor);
  }

  #add(hook, guid, event, payload) {
    const { action = null } = payload;
    this.deliveries.push({ guid, event, action, kind: action ? `${event}.${action}` : event, payload, hook });
    return this.deliveries.at(-1);
  }

  #hears(installation, event) {
    if (!installation || installation.suspended) return false;
    return (installation.events ?? this.#app.events).includes(event) && may({ installation }, EVENT_PERMISSIONS[event], 'read');
  }

  #announce(change) {
    const guid = randomUUID();
    const { installation } = change.repository;
    for (const hook of this.#hooks) {
      const forApp = hook.style === 'app';
      if (forApp && !this.#hears(installation, change.event)) continue;
      const delivery = this.#add(hook, guid, change.event, changePayload(change, { forApp }));
      const interceptor = [...this.#interceptors].find(({ when }) => when(delivery));
      if (interceptor) interceptor.handle(delivery);
      else this.send(delivery);
    }
  }

  async #attempt(delivery, redelivery) {
    const { hook, event, guid, payload } = delivery;
    const request = webhookRequest({ event, guid, json: stringify(payload), secret: hook.secret, form: hook.form });
    request.headers['X-GitHub-Hook-Installation-Target-Type'] = hook.style === 'app' ? 'integration' : 'repository';
    const { status, text } = await exchange(hook.url, request).catch((error) => ({ status: 0, text: error.message }));
    return this.#log(delivery, { status, answer: text, headers: request.headers, redelivery });
  }

  #log(delivery, outcome) {
    this.attempts.push({ id: this.#nextId++, delivery, time: this.#world.now(), ...outcome });
    return this.attempts.at(-1);
  }
}
