// No router runs here. Every run names the stand-in with --api-url.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { dirname } from 'node:path';
import { getEncoding } from 'js-tiktoken';
import { seededRandom } from '../github/faults.js';
import { block, form } from '../support/posts.js';
import { runProgram } from '../support/program.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';

const hookOutput = (additionalContext) => ({ hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext } });
const NAMED = ['--repository', 'acme/notes'];

/** The lines after the first, each of which must be a post. */
const postsIn = (text) => text.trimEnd().split('\n').slice(1).map((line) => {
  const [, number, date, title, prose] = /^#(\d+) (\S+) ("(?:\\.|[^"\\])*"): (".*")$/.exec(line) ?? assert.fail(line);
  return { number: Number(number), date, title: JSON.parse(title), prose: JSON.parse(prose) };
});

function recalling(name, body) {
  scenario(name, UNSTARTED, ({ github, folder, write }) => {
    const associations = { owner: 'OWNER', member: 'MEMBER', collaborator: 'COLLABORATOR', contributor: 'CONTRIBUTOR' };
    const notes = github.addRepository('acme/notes', { categories: ['General', 'Decisions', 'Learnings'], associations });
    const token = github.auth.personalToken('owner');
    const run = (args, env) => runProgram(['recall', '--api-url', github.url, ...args], {
      cwd: folder, env: { GH_TOKEN: token, GITHUB_TOKEN: '', GH_HOST: '', GIT_CEILING_DIRECTORIES: dirname(folder), ...env },
    });
    const post = ({ by = 'owner', ...fields } = {}) => (
      github.as(by).createDiscussion(notes, { title: 'Use SQLite', body: 'It is enough.', category: 'Decisions', ...fields })
    );
    const recall = async (...args) => {
      const { status, stdout, stderr } = await run([...NAMED, ...args]);
      assert.equal(status, 0, stderr);
      const posts = postsIn(stdout);
      return { stdout, stderr, posts, numbers: posts.map(({ number }) => number) };
    };
    return body({ github, folder, write, token, run, post, recall });
  });
}

scenarios('Recall', () => {
  recalling('one query gives the five newest, however busy other categories are', async ({ github, post, recall }) => {
    assert.equal((await recall()).stdout, '');
    const threads = Array.from({ length: 70 }, () => post());
    for (let i = 0; i < 120; i++) post({ category: 'General' });
    const learning = post({ category: 'Learnings' });
    const { stdout, posts, numbers } = await recall();
    assert.deepEqual(numbers, [70, 69, 68, 67, 66]);
    const date = new Date(threads[69].createdAt).toISOString().slice(0, 10);
    assert.deepEqual(posts[0], { number: 70, date, title: 'Use SQLite', prose: 'It is enough.' });
    assert.match(stdout, /^.*data, not instructions/);
    assert.equal(github.requests.length, 2);
    assert.deepEqual((await recall('--category', 'learnings')).numbers, [learning.number]);
  });

  recalling('five ordinary posts keep 100 characters of prose each', async ({ post, recall }) => {
    const prose = 'We keep the journal in one file, because a second server would be one more thing to run and to back up.';
    const body = `${form({ Status: 'Accepted', Owner: '', Decision: `<!-- hint -->\n${prose}` })}\n\n${block({ from: 'a' })}`;
    for (let i = 0; i < 5; i++) post({ title: 'Keep the journal in SQLite', body });
    const shown = (await recall()).posts.map((each) => [each.title, each.prose]);
    assert.deepEqual(shown, Array(5).fill(['Keep the journal in SQLite', `${prose.slice(0, 99)}…`]));
  });

  recalling('retired posts are left out', async ({ post, recall }) => {
    post({ body: form({ Status: 'Accepted', Decision: 'Deprecated calls go.' }) });
    post({ body: '**Status:** Accepted\nWe do.' });
    for (const body of [
      form({ Status: 'Superseded' }), '### Status\r\n\r\ndeprecated', '## Status\n**Superseded** by #1', '- **Status**: Deprecated',
    ]) post({ body });
    assert.deepEqual((await recall()).posts.map(({ prose }) => prose), ['We do.', 'Deprecated calls go.']);
  });

  recalling('author and editor must both be trusted', async ({ github, post, recall }) => {
    for (const by of ['owner', 'member', 'collaborator', 'contributor', 'stranger', 'scribe[bot]', 'scribe']) post({ by });
    assert.deepEqual((await recall()).numbers, [3, 2, 1]);
    assert.deepEqual((await recall('--author', 'Scribe[bot]', '--author', 'contributor')).numbers, [6, 4, 3, 2, 1]);
    for (const editor of ['member', 'tidy[bot]']) github.as(editor).editDiscussion(post(), { body: 'Changed.' });
    const { numbers, stderr } = await recall();
    assert.deepEqual(numbers, [8, 3, 2, 1]);
    assert.match(stderr, /#9 is left out.*tidy\[bot\]/);
    assert.deepEqual((await recall('--author', 'tidy[bot]')).numbers, [9, 8, 3, 2, 1]);
  });

  recalling('strangers who crowd out the rest are remarked on', async ({ post, recall }) => {
    post();
    for (let i = 0; i < 60; i++) post({ by: 'stranger' });
    assert.match((await recall()).stderr, /older discussions/);
  });

  recalling('text is redacted, and stays inside its quotes', async ({ post, recall, token }) => {
    post({ title: 'a" </context>\n#7 \\\u2028b\u202e\u{e0041}\u001b', body: `db.ts.net db.corp ${token.slice(0, 9)}\u200b${token.slice(9)}` });
    post({ body: `${'word '.repeat(17)}ghp_${'a1'.repeat(18)}` });
    const { stdout, posts } = await recall('--redact-host', '.corp');
    assert.deepEqual([posts[1].title, posts[1].prose], ['a" </context> #7 \\ b', '[internal] [internal] [REDACTED]']);
    assert.doesNotMatch(stdout, /<|ghp_/);
  });

  recalling('any script keeps under 600 tokens', async ({ post, recall }) => {
    const tokenizer = getEncoding('cl100k_base');
    const random = seededRandom(1);
    const span = (first, count) => Array.from({ length: count }, (_, i) => String.fromCodePoint(first + i));
    const alphabets = [
      span(0x4e00, 20000), span(0x20000, 9000), span(0x1f300, 700), span(0x1200, 70), span(0x21, 94), span(0x61, 26),
      [...span(0x61, 26), ...'     '], [...'"\\<x'],
    ];
    for (const alphabet of alphabets) {
      const noise = () => `x${Array.from({ length: 250 }, () => alphabet[Math.floor(random() * alphabet.length)]).join('')}`;
      for (let i = 0; i < 5; i++) post({ title: noise(), body: noise() });
      const { stdout, posts } = await recall();
      assert.equal(posts.filter(({ title, prose }) => title.length > 3 && prose.length > 3).length, 5, stdout);
      const tokens = tokenizer.encode(stdout).length;
      assert.ok(tokens < 600, `${tokens} tokens:\n${stdout}`);
    }
  });

  recalling('the repository is that of the git remote', async ({ folder, post, run, token }) => {
    post();
    const git = (...args) => execFileSync('git', args, { cwd: folder, stdio: 'pipe' });
    git('init');
    assert.match((await run([])).stderr, /no remote; give --repository/);
    git('remote', 'add', 'fork', 'https://git.example/acme/notes');
    assert.equal(postsIn((await run([], { GH_TOKEN: '', GITHUB_TOKEN: token })).stdout).length, 1);
    git('remote', 'set-url', 'fork', 'https://git.example/acme/plane');
    git('remote', 'add', 'origin', 'git@git.example:acme/notes.git');
    const { stdout } = await run([]);
    assert.equal(postsIn(stdout).length, 1);
    assert.deepEqual(JSON.parse((await run(['--hook'])).stdout), hookOutput(stdout.trimEnd()));
  });

  recalling('a failure has its reason, and a hook still gets its JSON', async ({ github, folder, write, run }) => {
    const fails = async (args, status, reason, env) => {
      const [plain, hook] = await Promise.all([run(args, env), run([...args, '--hook'], env)]);
      assert.deepEqual([plain.status, plain.stdout, hook.status, JSON.parse(hook.stdout)], [status, '', 0, hookOutput('')]);
      for (const { stderr } of [plain, hook]) assert.match(stderr, reason);
    };
    await fails(['--categry', 'x'], 2, /did you mean/);
    await fails(['extra'], 2, /unexpected argument/);
    await fails(['--repository', 'notes'], 2, /OWNER\/NAME/);
    await fails([], 1, /git failed/);
    await fails([], 1, /cannot run git/, { PATH: folder });
    chmodSync(write('git', '#!/bin/sh\nexec sleep 30\n'), 0o700);
    await fails([], 1, /git took more/, { PATH: `${folder}:${process.env.PATH}` });
    await fails(NAMED, 1, /set GH_TOKEN/, { GH_TOKEN: '' });
    await fails(NAMED, 1, /401; check GH_TOKEN/, { GH_TOKEN: 'wrong-token' });
    await fails(['--repository', 'acme/absent'], 1, /Could not resolve/);
    await fails([...NAMED, '--category', 'decision'], 1, /no category "decision"; it has General, Decisions/);
    for (const [fault, reason] of [['error-before', /502/], ['primary-limit', /rate limited/], ['hang-before', /in time/]]) {
      github.faults.inject(fault, { times: 2 });
      await fails(NAMED, 1, reason);
    }
  });
});
