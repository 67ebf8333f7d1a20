// The recipes in contrib/work under the real runner and git. Stand-ins take the places of gh and the agents' programs.
import assert from 'node:assert/strict';
import { chmodSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import yaml from 'js-yaml';
import { runHelper, using } from '../support/helper.js';
import { tokenOf } from '../support/mcp.js';
import { pipeline } from '../support/pipeline.js';
import { ROUTER } from '../support/replies.js';
import { Runner } from '../support/runner.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';

const CONTRIB = fileURLToPath(new URL('../../contrib', import.meta.url));
const RECIPES = join(CONTRIB, 'work');
const UNIT = readFileSync(join(RECIPES, 'rj-router-work@.service'), 'utf8')
  .replace('/usr/bin/rj-router', resolve(process.env.RJ_ROUTER)).replaceAll('/usr/local/bin', RECIPES);
const TITLE = '--web $(touch ran) "dates"';

const AGENT = 'echo "$@" >"$HOME/arguments"; cat >"$HOME/prompt"; echo "$RJ_NUMBER" >>parser.c; echo "Wrote the parser."';
const GH = `case "$1 $2" in
  "repo clone") git clone "$HOME/origin" "$4" ;;
  "pr list") ;;
  "pr create") printf '%s\\n' "$@" >>"$HOME/pulls"; echo "Created." ;;
  *) exit 1 ;;
esac`;

const WITH_TOKEN = {
  stage: { files: { token: tokenOf('implementer') } },
  implementer: { push: undefined, token_file: 'token' },
};

/** Runs `body({git, read, answers})` while the runner, started with `args` and `command`, is the implementer. */
async function working({ folder, write, router }, { args, command }, body, agent = AGENT) {
  mkdirSync(join(folder, 'bin'));
  for (const [name, script] of Object.entries({ gh: GH, claude: agent, codex: agent, aider: agent })) {
    chmodSync(write(`bin/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
  }
  const env = {
    HOME: folder, PATH: `${folder}/bin:${RECIPES}:${process.env.PATH}`,
    GIT_AUTHOR_NAME: 'Implementer', GIT_COMMITTER_NAME: 'Implementer', EMAIL: 'implementer@example.org',
  };
  const origin = join(folder, 'origin');
  const git = async (...words) => (await runHelper('git', ['-C', origin, ...words], env)).stdout.trim();
  mkdirSync(origin);
  await git('init', '--initial-branch=main');
  await git('commit', '--allow-empty', '--message=Start');
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '');
  const runner = await Runner.start({ url: router.adminOrigin, args, command, env });
  await using(runner, () => body({
    git,
    read,
    answers: (thread, pattern) => runner.waitFor(() => thread.comments.find(({ body: text }) => pattern.test(text))),
  }));
}

const inWorktree = ({ folder }, recipe) => (
  { args: ['--token-file', join(folder, 'token'), '--workspaces', join(folder, 'chains')], command: ['worktree.sh', recipe] }
);

scenarios('The recipes for the runner', () => {
  const flags = {
    claude: '--print --permission-mode acceptEdits',
    codex: 'exec --sandbox workspace-write -',
    aider: '--yes-always --no-detect-urls --no-check-update --no-pretty --no-stream --message-file /dev/stdin',
  };
  for (const [name, expected] of Object.entries(flags)) {
    // As aider does, its stand-in opens the prompt by name.
    const agent = name === 'aider' ? AGENT.replace('cat ', 'cat /dev/stdin ') : AGENT;
    scenario(`${name} gets the task, and its change becomes a pull request`, ...pipeline(WITH_TOKEN, (stage) => (
      working(stage, inWorktree(stage, `${name}.sh`), async ({ git, read, answers }) => {
        const issue = stage.file('medium', TITLE);
        assert.doesNotMatch((await answers(issue, /Wrote the parser/)).body, /Created|Cloning/);
        assert.equal(read('arguments'), `${expected}\n`);
        assert.match(read('prompt'), /It should read dates/);
        const branch = await git('branch', '--list', '--format=%(refname:short)', 'agent/*');
        assert.equal(read('pulls'), ['pr', 'create', '--head', branch, '--title', TITLE, '--body', `Fixes #${issue.number}\n`].join('\n'));
        assert.equal(await git('show', `${branch}:parser.c`), `${issue.number}`);
      }, agent)
    )));
  }

  scenario('a later round builds on what others pushed, in the same pull request', ...pipeline(WITH_TOKEN, (stage) => (
    working(stage, inWorktree(stage, 'claude.sh'), async ({ git, read, answers }) => {
      const issue = stage.file();
      await answers(issue, /Wrote the parser/);
      const branch = await git('branch', '--list', '--format=%(refname:short)', 'agent/*');
      await git('branch', '--force', branch, await git('commit-tree', '-p', branch, '-m', 'By a person', `${branch}^{tree}`));
      const pull = stage.propose(issue, { branch, by: stage.implementer.account });
      await stage.settled();
      stage.runChecks(pull, 'failure');
      await answers(pull, /Wrote the parser/);
      assert.equal(await git('log', '--format=%s', branch), `Work on #${pull.number}\nBy a person\nWork on #${issue.number}\nStart`);
      assert.equal(read('pulls').match(/^create$/gm).length, 1);
    })
  )));

  for (const [name, agent] of [['changes nothing', 'echo "Looked."'], ['fails', 'echo half >parser.c; echo "Looked."; exit 1']]) {
    scenario(`nothing is pushed for an agent that ${name}`, ...pipeline(WITH_TOKEN, (stage) => (
      working(stage, inWorktree(stage, 'claude.sh'), async ({ git, read, answers }) => {
        await answers(stage.file(), /"outcome": ?"failed"/);
        assert.deepEqual([await git('branch', '--list', 'agent/*'), read('pulls')], ['', '']);
      }, agent)
    )));
  }

  /** `run(repository, chain)` runs worktree.sh by itself, and `git(repository, ...)` works on an origin. */
  const byItself = (body) => [UNSTARTED, async ({ folder, write }) => {
    chmodSync(write('gh', '#!/bin/sh\n[ "$1" != repo ] || git clone "$HOME/$3" "$4"\n'), 0o755);
    const env = { HOME: folder, PATH: `${folder}:${process.env.PATH}`, GIT_AUTHOR_NAME: 'A', GIT_COMMITTER_NAME: 'A', EMAIL: 'a@example.org' };
    const git = async (repository, ...words) => (await runHelper('git', ['-C', join(folder, repository), ...words], env)).stdout.trim();
    for (const repository of ['acme/plane', 'acme/jet']) {
      await git('.', 'init', '--initial-branch=master', repository);
      await git(repository, 'commit', '--allow-empty', `--message=${repository}`);
    }
    const run = (repository, chain) => {
      mkdirSync(join(folder, chain), { recursive: true });
      const job = { RJ_REPOSITORY: repository, RJ_NUMBER: '1', RJ_NOTICE: write(`${chain}.json`, JSON.stringify({ data: { chain } })) };
      return runHelper('env', ['-C', join(folder, chain), join(RECIPES, 'worktree.sh'), 'sh', '-c', 'echo more >>parser.c'], { ...env, ...job });
    };
    await body({ git, run });
  }];

  scenario('work follows its issue to another repository', ...byItself(async ({ git, run }) => {
    await run('acme/plane', 'ho_1');
    await run('acme/jet', 'ho_1');
    for (const name of ['acme/plane', 'acme/jet']) assert.equal(await git(name, 'log', '--format=%s', 'agent/ho_1'), `Work on #1\n${name}`);
  }));

  scenario('work starts from a default branch that was renamed', ...byItself(async ({ git, run }) => {
    await run('acme/plane', 'ho_1');
    await git('acme/plane', 'branch', '--move', 'main');
    await git('acme/plane', 'commit', '--allow-empty', '--message=Newer');
    await run('acme/plane', 'ho_2');
    assert.equal(await git('acme/plane', 'log', '--format=%s', 'agent/ho_2'), 'Work on #1\nNewer\nacme/plane');
  }));

  scenario('several chains start at once in a repository that is not cloned yet', ...byItself(async ({ git, run }) => {
    const chains = ['ho_1', 'ho_2', 'ho_3', 'ho_4'];
    await Promise.all(chains.map((chain) => run('acme/plane', chain)));
    for (const chain of chains) assert.equal(await git('acme/plane', 'show', `agent/${chain}:parser.c`), 'more');
  }));

  scenario("a fork's branch is refused before anything runs", UNSTARTED, async ({ folder, write }) => {
    const notice = write('notice.json', JSON.stringify({ data: { pull_request: { branch: 'main', fork: true } } }));
    const refused = runHelper(join(RECIPES, 'worktree.sh'), ['true'], { HOME: folder, RJ_NOTICE: notice });
    await assert.rejects(refused, { code: 1, stdout: /fork's branch/ });
  });

  scenario("the unit's command line works", ...pipeline(WITH_TOKEN, (stage) => {
    const line = /^ExecStart=\S+ work (.*)/m.exec(UNIT)[1].replace(/%[dS]/g, stage.folder).replace('%i', 'implementer');
    const [args, command] = line.split(' -- ').map((words) => words.split(' '));
    mkdirSync(join(stage.folder, 'rj-router-work/implementer'), { recursive: true });
    return working(stage, { args, command }, async ({ read, answers }) => {
      await answers(stage.file(), /Wrote the parser/);
      assert.match(read('pulls'), /Fixes #/);
    });
  }));

  scenario('the unit verifies, and is confined', UNSTARTED, async ({ write }) => {
    const unit = write('rj-router-work@implementer.service', UNIT);
    chmodSync(unit, 0o644);
    assert.doesNotMatch((await runHelper('systemd-analyze', ['verify', '--man=no', unit])).stderr, /rj-router/);
    await runHelper('systemd-analyze', ['security', '--offline=true', '--threshold=50', unit]);
  });

  const [, mention, answer] = /mention = "(.*?)"; plain_answer = (".*?")/.exec(readFileSync(join(CONTRIB, 'README.md'), 'utf8'));
  const hosted = { implementer: { push: undefined, mention, plain_answer: JSON.parse(answer) } };
  scenario("the workflow for Claude fits the router's comment", ...pipeline(hosted, async ({ file, router }) => {
    const { on, jobs: { claude } } = yaml.load(readFileSync(join(CONTRIB, 'claude-code-action.yml'), 'utf8'));
    const issue = file();
    const { body } = await router.waitFor(() => issue.comments[0]);
    assert.deepEqual(on, { issue_comment: { types: ['created'] } });
    assert.ok(body.startsWith(`${mention} `), body);
    assert.equal(claude.if, `github.event.comment.user.login == '${ROUTER}' && contains(github.event.comment.body, '${mention}')`);
    assert.equal(claude.steps.at(-1).with.allowed_bots, ROUTER);
  }));
});
