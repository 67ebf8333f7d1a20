// How the cost of the whole job grows with the rules, the store and the post.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { DEFAULT_ROUTING } from '../support/stage.js';
import { waitFor } from '../support/wait.js';
import { router } from './contenders.js';
import { FIRST_SERIAL, Forum } from './forum.js';
import { jobTurn } from './job.js';
import { checkpoint, enlarge, isIndexed } from './large-store.js';
import { BACKLOG_PATIENCE, compare, takeTurn } from './turn.js';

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
  // Its one real thread must not be among those that a later turn posts.
  const seed = { forum: new Forum({ kilobytes: 0.2 }), below: FIRST_SERIAL - 1_000_000, settings: { store: { path: name } } };
  await takeTurn({ stage, contender: router, wholeJob: true, ...seed }, ({ sink }) => waitFor(() => sink.replies && sink.pushes));
  const file = join(stage.folder, name);
  enlarge(file, threads);
  // A router that had taken those events would have indexed them for searches by now.
  await takeTurn({ stage, contender: router, wholeJob: true, ...seed, below: seed.below - 1 }, ({ sink }) => (
    waitFor(() => sink.replies && sink.pushes && isIndexed(file), 'the search index', BACKLOG_PATIENCE)
  ));
  checkpoint(file);
  return file;
}

export async function scale(stage, options) {
  const [usual, long, few, many] = [{}, { kilobytes: 10 }, { findings: 5 }, { findings: 50 }].map((shape) => new Forum(shape));
  const turn = (forum, settings) => () => jobTurn({ stage, forum, contender: router, settings }, options);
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
