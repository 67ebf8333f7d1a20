// The ways in which a request to GitHub goes wrong, and which requests they strike.
// A fault is (options, call) => reply, where call is {request, now, signal, apply(viewOptions)}.
import { setTimeout as delay } from 'node:timers/promises';
import { Refusal, unprocessable } from './errors.js';

/** In place of a reply: close the connection, or leave it open and silent. */
export const DROP = Symbol('drop');
export const HANG = Symbol('hang');

const WENT_WRONG = 'Something went wrong while executing your query. This may be the result of a timeout, or it could be a GitHub bug.';
const SECONDARY = 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.';
const PRIMARY = 'API rate limit exceeded for installation.';

export const isGraphql = ({ kind }) => kind === 'query' || kind === 'mutation';
const serverError = ({ status = 502 }) => ({ status, headers: { 'content-type': 'text/html' }, body: `<h1>${status}</h1>` });
const wentWrong = ({ status = 200 }, { request }) => (
  isGraphql(request) ? { status, body: { data: null, errors: [{ message: WENT_WRONG }] } } : serverError({})
);

const afterApplying = (fault) => async (options, call) => {
  await call.apply();
  return fault(options, call);
};

/** `type` is RATE_LIMITED or RATE_LIMIT; `status`, for REST, 403 or 429. */
function primaryLimit({ seconds = 1, type = 'RATE_LIMITED', status = 403 }, { request, now }) {
  const headers = { 'x-ratelimit-remaining': 0, 'x-ratelimit-used': 5000, 'x-ratelimit-reset': Math.ceil(now / 1000) + seconds };
  if (!isGraphql(request)) return { status, headers, body: { message: PRIMARY } };
  const code = type === 'RATE_LIMIT' ? 'graphql_rate_limit' : undefined;
  return { headers, body: { errors: [{ type, code, message: PRIMARY }] } };
}

/** `status` is 403, 429 or, for GraphQL, 200. With `seconds: null` there is no retry-after. */
function secondaryLimit({ seconds = 1, status = 403 }, { request }) {
  const headers = seconds === null ? {} : { 'retry-after': seconds };
  if (status === 200 && isGraphql(request)) return { headers, body: { errors: [{ message: SECONDARY }] } };
  return { status: status === 200 ? 403 : status, headers, body: { message: SECONDARY } };
}

const refusing = (mutation, refusal, { apply }) => apply({ refuse: (name) => [mutation].flat().includes(name) && refusal });

const FAULTS = {
  'error-before': serverError,
  'error-after': afterApplying(serverError),
  'went-wrong-before': wentWrong,
  'went-wrong-after': afterApplying(wentWrong),
  'drop-before': () => DROP,
  'drop-after': afterApplying(() => DROP),
  'hang-before': () => HANG,
  'hang-after': afterApplying(() => HANG),
  'delay': ({ milliseconds = 300 }, { apply, signal }) => delay(milliseconds, null, { signal }).then(() => apply(), () => DROP),
  'wait': ({ until }, { apply }) => until.then(() => apply()),
  'read-lag': ({ milliseconds = 1000 }, { apply }) => apply({ lag: milliseconds }),
  'primary-limit': primaryLimit,
  'secondary-limit': secondaryLimit,
  'too-quickly': ({ mutation = ['addDiscussionComment', 'addComment'] }, call) => (
    refusing(mutation, unprocessable('was submitted too quickly'), call)
  ),
  'refuse-mutation': ({ mutation, type = 'RESOURCE_LIMITS_EXCEEDED', message = 'Resource limits for this query exceeded.' }, call) => (
    refusing(mutation, new Refusal(type, message), call)
  ),
  'fresh-token': () => ({ status: 401, body: { message: 'Bad credentials' } }),
};

/** A repeatable source of numbers in [0, 1). */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
  };
}

export class Faults {
  #injections = new Set();

  /**
   * Strikes requests for which `when(request)` holds: the next `times` of them (one by default), or
   * a share `rate` of them, drawn from `seed`. Other options go to the fault. Returns {hits, remove()}.
   */
  inject(name, { when = () => true, rate, seed = 1, times = rate === undefined ? 1 : Infinity, ...options } = {}) {
    if (!FAULTS[name]) throw new Error(`No fault "${name}"; there are ${Object.keys(FAULTS).join(', ')}`);
    const random = seededRandom(seed);
    const injection = {
      name,
      hits: 0,
      strikes: (request) => injection.hits < times && when(request) && random() < (rate ?? 1),
      reply: (call) => FAULTS[name](options, call),
      remove: () => this.#injections.delete(injection),
    };
    this.#injections.add(injection);
    return injection;
  }

  /** Answers a call, through the first fault that strikes it if any does. */
  answer(call) {
    const injection = [...this.#injections].find(({ strikes }) => strikes(call.request));
    if (!injection) return call.apply();
    injection.hits++;
    call.request.fault = injection.name;
    return injection.reply(call);
  }
}
