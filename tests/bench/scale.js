// How the cost of the whole job grows with the rules, the store and the post.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { DEFAULT_ROUTING } from '../support/stage.js';
import { waitFor } from '../support/wait.js';
import { router } from './contenders.js';
import { jobTurn } from './job.js';
import { enlarge } from './large-store.js';
import { prepareLoad } from './load.js';
import { compare, takeTurn } from './turn.js';

const LARGE_STORE_THREADS = 100_000;

/** Rules of five sorts that do not match, and last the one that does. */
function rules(count) {
  const sorts = [
    (n) => ({ campaign_prefix: `campaign-${n}` }),
    (n) => ({ severity: ['critical', 'high'], label_contains: `label-${n}` }),
    (n) => ({ from: 'ironclaw', title: `(?i)topic ${n}\\b` }),
    (n) => ({ meta: [{ path: 'context.file', matches: `^service-${n}/` }] }),
    (n) => ({ repository: `acme/repository-${n}` }),
  ];
  const others = Array.from({ length: count - 1 }, (_, n) => ({ name: `rule-${n}`, match: sorts[n % sorts.length](n), handoff: 'picoclaw' }));
  return [...others, ...DEFAULT_ROUTING.rules];
}

/** Resolves to the path of a store with a million events and 100,000 open handoffs. */
export async function largeStore(stage, name = 'large.db', threads = LARGE_STORE_THREADS) {
  const load = prepareLoad(stage, 0, { size: 0.2 });
  const seed = { ...load, sample: (index) => load.sample(index + 1_000_000) };
  await takeTurn({ stage, load: seed, contender: router, wholeJob: true, settings: { store: { path: name } } }, ({ sink }) => (
    waitFor(() => sink.replies && sink.pushes)
  ));
  enlarge(join(stage.folder, name), threads);
  return join(stage.folder, name);
}

export async function scale(stage, options) {
  const [usual, long, few, many] = [{}, { size: 10 }, { findings: 5 }, { findings: 50 }].map((shape) => (
    prepareLoad(stage, options.deliveries, shape)
  ));
  const turn = (load, settings) => () => jobTurn({ stage, load, contender: router, settings }, options);
  await compare('The whole job, by rules', options, '5 rules', {
    '5 rules': turn(usual, { rules: rules(5) }), '1,000 rules': turn(usual, { rules: rules(1000) }),
  });
  await compare('The whole job, by text', options, 'usual', { 'usual': turn(usual), 'ten times': turn(long) });
  await compare('The whole job, by findings', options, '5 findings', { '5 findings': turn(few), '50 findings': turn(many) });

  const large = await largeStore(stage);
  const copy = join(stage.folder, 'copy.db');
  await compare('The whole job, by store', options, 'empty', {
    'empty': turn(usual),
    'a million events': () => {
      execFileSync('sh', ['-c', 'rm -f "$2"* && cp "$1" "$2" && sync "$2"', 'sh', large, copy]);
      return turn(usual, { store: { path: copy } })();
    },
  });
}
