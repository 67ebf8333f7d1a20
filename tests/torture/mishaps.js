// All that goes wrong around the routers: GitHub's answers, its webhooks, and the agents' answers to pushes.
const FAILING_REQUESTS = 1 / 5;
const DROPPED = 0.02;
const DUPLICATED = 0.05;
const DELAYED = 0.1;
/** A prompt echo settles a comment of unknown outcome, and would spare the router the search. */
const DELAYED_ECHOES = 0.8;
const LONGEST_DELAY = 1000;
const REFUSED_PUSHES = 0.05;

/** What the routers are told to allow for. Some reads lag longer, so that second comments do get posted. */
export const READ_LAG = 200;
export const LONGEST_LAG = 5 * READ_LAG;

// [fault, weight, options]. A hang or a timed wait takes seconds, so those are rare.
const FAULTS = [
  ['error-before', 10], ['error-after', 10], ['error-after', 5, { status: 504 }],
  ['went-wrong-before', 10], ['went-wrong-after', 10],
  ['drop-before', 10], ['drop-after', 10],
  ['hang-before', 0.3], ['hang-after', 0.3],
  ['read-lag', 80, { milliseconds: LONGEST_LAG }],
  ['refuse-mutation', 4, { mutation: 'addDiscussionComment' }],
  ['refuse-mutation', 4, { mutation: 'addComment' }],
  ['refuse-mutation', 4, { mutation: 'addLabelsToLabelable' }],
  ['refuse-mutation', 4, { mutation: 'removeLabelsFromLabelable' }],
  ['too-quickly', 3], ['fresh-token', 0.3],
  ['secondary-limit', 2, { seconds: null, status: 200 }], ['secondary-limit', 0.15], ['primary-limit', 0.15],
];

const ONLY_GRAPHQL = ['read-lag', 'refuse-mutation', 'too-quickly'];

function canStrike(name, { mutation = ['addDiscussionComment', 'addComment'] } = {}, { kind, mutations }) {
  if (!ONLY_GRAPHQL.includes(name)) return true;
  return name === 'read-lag' ? kind === 'query' : [mutation].flat().some((each) => mutations.includes(each));
}

/** One of the faults that would have an effect on this request, by weight. */
function draw(request, random) {
  const possible = FAULTS.filter(([name, , options]) => canStrike(name, options, request));
  let rest = random() * possible.reduce((sum, [, weight]) => sum + weight, 0);
  return possible.find(([, weight]) => (rest -= weight) < 0);
}

function failRequests(faults, random) {
  const fates = new WeakMap();
  const fateOf = (request) => {
    if (!fates.has(request)) fates.set(request, random() < FAILING_REQUESTS && draw(request, random));
    return fates.get(request);
  };
  for (const fault of FAULTS) {
    const [name, , options] = fault;
    faults.inject(name, { ...options, times: Infinity, when: (request) => fateOf(request) === fault });
  }
}

/** Lets it all loose, for the rest of the run. Returns running counts of what befell webhooks and pushes. */
export function unleash({ auth, faults, webhooks }, agents, random) {
  const counts = { dropped: 0, duplicated: 0, delayed: 0, refused: 0 };
  const share = (name, rate) => () => random() < rate && ++counts[name];
  failRequests(faults, random);
  webhooks.drop(share('dropped', DROPPED));
  webhooks.duplicate(share('duplicated', DUPLICATED));
  webhooks.delay(() => random() * LONGEST_DELAY, share('delayed', DELAYED));
  const delaysEcho = share('delayed', DELAYED_ECHOES);
  const isEcho = ({ payload }) => payload.comment?.user.login === `${auth.app.slug}[bot]`;
  webhooks.delay(() => LONGEST_DELAY, (delivery) => isEcho(delivery) && delaysEcho());
  const refuses = share('refused', REFUSED_PUSHES);
  for (const agent of agents) agent.gate = () => (refuses() ? { status: 503 } : undefined);
  return counts;
}

/** The agents refuse a push whose signature is more than five minutes off. */
const FURTHEST_CLOCK = 240;

/** `strike()` renames a repository, transfers one to another served owner, or steps the clock. The rest are counts. */
export function upheavals({ world }, repositories, clock, conversations, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const owners = repositories.slice(1).map(({ owner }) => owner.login);
  const counts = { renames: 0, transfers: 0, steps: 0 };
  counts.strike = () => {
    const repository = pick(repositories);
    const kind = pick(['renames', 'transfers', 'steps']);
    const isFirst = repository === repositories[0];
    // A router can follow a repository only from a name under which it has served it.
    if (kind !== 'steps' && isFirst && !conversations.all.some(({ thread, offers }) => thread.repository === repository && offers.length > 0)) return;
    const serial = ++counts[kind === 'transfers' && isFirst ? 'renames' : kind];
    if (kind === 'steps') clock.step(Math.round((2 * random() - 1) * FURTHEST_CLOCK) - clock.ahead);
    else world.rename(repository, `${kind === 'transfers' && !isFirst ? pick(owners) : repository.owner.login}/${kind}-${serial}`);
  };
  return counts;
}
