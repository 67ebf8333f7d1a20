import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { labelNames } from '../github/index.js';
import { readForm, registerApp } from '../github/manifest.js';
import { launchBrowser, openPage } from '../support/browser.js';
import { section } from '../support/manual.js';
import { refuseSanitizerReport, runProgram, spawnProgram } from '../support/program.js';
import { Router } from '../support/router.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';
import { waitFor } from '../support/wait.js';

const HOOK = 'https://router.example.org/webhook';
const FILES = ['app.pem', 'rj-router.conf', 'webhook.secret'];
const PAGE = /^(data:\S+)\n/m;
const ENV = { RJ_ROUTER_CONFIG: '' };

function emptyFolder({ folder }) {
  const cwd = join(folder, 'new');
  mkdirSync(cwd, { recursive: true });
  return cwd;
}

/** Runs setup in an empty folder. `paste(app, cwd)` gives what is typed once octocat has registered the App. */
async function setUp(stage, args, { paste = ({ redirect }) => redirect, ...options } = {}) {
  const cwd = emptyFolder(stage);
  const child = spawnProgram(['setup', ...args, '--api-url', stage.github.url], { cwd, env: ENV });
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) child[name].on('data', (chunk) => (output[name] += chunk));
  const closed = once(child, 'close');
  const [, page] = await waitFor(() => PAGE.exec(output.stdout), 'the address of the page');
  const app = registerApp(stage.github, page, 'octocat', options);
  child.stdin.end(`${paste(app, cwd)}\n`);
  const [status] = await closed;
  refuseSanitizerReport(output.stderr);
  return { status, cwd, ...output, ...app, read: (name) => readFileSync(join(cwd, name), 'utf8') };
}

scenarios('setup', () => {
  scenario('the README leads to a routed discussion in at most five commands', UNSTARTED, async (stage) => {
    const { github, hook, maintainer } = stage;
    const commands = ['Install', 'Connect it to GitHub']
      .flatMap((heading) => [...section('../README.md', heading).matchAll(/^```sh\n([^]*?)^```/gm)])
      .flatMap(([, block]) => block.trim().split('\n'));
    assert.ok(commands.length <= 5, commands.join('\n'));
    const [setup, ...rest] = commands.filter((line) => line.startsWith('rj-router '))
      .map((line) => line.replace(/ +#.*/, '').split(' ').slice(1));
    assert.deepEqual([setup[0], rest.pop()], ['setup', ['serve']]);

    const { status, stdout, stderr, cwd, read, manifest, secret } = await setUp(stage, setup.slice(1));
    assert.equal(status, 0, stderr);
    const notes = github.addRepository('octocat/notes');
    notes.installation.permissions = manifest.default_permissions;
    for (const args of rest) assert.equal((await runProgram(args, { cwd, env: ENV })).status, 0);

    // Only the ports differ from what setup wrote.
    const file = join(cwd, 'rj-router.conf');
    writeFileSync(file, `${read('rj-router.conf').replace(':8080', ':0')}admin = { listen = "127.0.0.1:0"; };\n`);
    const { pathname } = new URL(manifest.hook_attributes.url);
    stage.router = new Router(file, () => Object.assign(hook, { secret, url: stage.router.webhookOrigin + pathname }));
    await stage.router.start();
    const thread = maintainer.createDiscussion(notes, { title: 'Hello', body: 'World' });
    await stage.router.waitFor(() => thread.comments.length === 1 && labelNames(thread).includes('triage'));

    const [, tokenFile] = /dashboard, at http:\/\/127\.0\.0\.1:8081\/.*\n +(\S+), .*\n$/.exec(stdout);
    assert.match(read(tokenFile), /^\S{32,}\n?$/);
  });

  scenario('it asks for little, and keeps what it gets private', UNSTARTED, async (stage) => {
    const { manifest, cwd, read, secret, stdout, stderr } = await setUp(stage, ['https://router.example.org/']);
    assert.deepEqual(manifest.default_permissions, { metadata: 'read', discussions: 'write', issues: 'write' });
    assert.deepEqual(manifest.default_events, ['discussion', 'discussion_comment']);
    assert.deepEqual([manifest.public, manifest.hook_attributes.url], [false, HOOK]);
    assert.deepEqual(readdirSync(cwd).sort(), FILES);
    for (const name of FILES) assert.equal(statSync(join(cwd, name)).mode & 0o777, 0o600);
    assert.deepEqual([read('app.pem'), read('webhook.secret')], [stage.github.privateKey, `${secret}\n`]);
    assert.ok(stdout.includes(`${stage.github.origin}/apps/rj-router/installations/new`));
    assert.doesNotMatch(stdout + stderr, new RegExp(`${secret}|PRIVATE KEY`));
  });

  const PULL_EVENTS = ['pull_request', 'pull_request_review', 'pull_request_review_comment', 'check_suite', 'status'];
  const PULL_PERMISSIONS = { pull_requests: 'write', checks: 'read', statuses: 'read' };
  for (const [threads, permissions, events] of [
    ['issue', { issues: 'write' }, ['issues', 'issue_comment']],
    ['pull_request', { ...PULL_PERMISSIONS, issues: 'read' }, [...PULL_EVENTS, 'issue_comment']],
    ['discussion,issue,pull_request', { ...PULL_PERMISSIONS, discussions: 'write', issues: 'write' },
      [...PULL_EVENTS, 'issues', 'issue_comment', 'discussion', 'discussion_comment']],
  ]) {
    scenario(`--threads ${threads} asks for just what that needs, and serves it`, UNSTARTED, async (stage) => {
      const { manifest, cwd, read, stdout } = await setUp(stage, [HOOK, '--threads', threads]);
      assert.deepEqual(manifest.default_permissions, { metadata: 'read', ...permissions });
      assert.deepEqual(manifest.default_events.sort(), events.sort());
      assert.ok(read('rj-router.conf').includes(`threads = ${JSON.stringify(threads.split(','))};`));
      assert.equal(/discussion/i.test(stdout.replace(PAGE, '')), threads.includes('discussion'));
      assert.equal((await runProgram(['check'], { cwd, env: ENV })).status, 0);
    });
  }

  scenario('--threads refuses what is no kind', UNSTARTED, async (stage) => {
    for (const [threads, expected] of [['issues', /did you mean "issue"/], [',', /--threads takes/]]) {
      const { status, stderr } = await runProgram(['setup', HOOK, '--threads', threads, '--api-url', stage.github.url], { cwd: emptyFolder(stage), env: ENV });
      assert.equal(status, 2);
      assert.match(stderr, expected);
    }
  });

  scenario('an organisation on Enterprise Server', { ...UNSTARTED, github: { enterprise: true } }, async (stage) => {
    const name = 'R&amp;D "<bot>"';
    const args = ['https://example.org/rj/hook', '--org', 'acme', '--dispatch', '--name', name];
    const { manifest, read, stdout, cwd } = await setUp(stage, args, { secret: null });
    assert.deepEqual([manifest.name, manifest.default_permissions.contents], [name, 'write']);
    assert.match(read('rj-router.conf'), /path = "\/rj\/hook";[^]*\["acme\/\*"\][^]*maintainers = \[\]/);
    assert.match(read('webhook.secret'), /^[0-9a-f]{64}\n$/);
    assert.match(stdout, /made no webhook secret[^]*Put your login in maintainers/);
    assert.equal((await runProgram(['check'], { cwd, env: ENV })).status, 0);
  });

  scenario('the form goes to the web host of the API', UNSTARTED, async (stage) => {
    const { port } = new URL(stage.github.origin);
    const { stdout } = await runProgram(['setup', HOOK, '--api-url', `https://api.localhost:${port}/`], { cwd: emptyFolder(stage), env: ENV });
    assert.equal(readForm(PAGE.exec(stdout)[1]).action.origin, `https://localhost:${port}`);
  });

  scenario("the page says to sign in first, can be sent again, and has the dashboard's look", { engine: 'sqlite' }, async (stage) => {
    const { stdout } = await runProgram(['setup', HOOK, '--api-url', stage.github.url], { cwd: emptyFolder(stage), env: ENV });
    assert.match(stdout, /1\. Sign in to GitHub[^]*We didn't find an App Manifest/);
    const [, address] = PAGE.exec(stdout);
    const browser = await launchBrowser();
    try {
      const { page } = await openPage(browser, stage.github.origin);
      const looksAt = async (url) => {
        await page.goto(url);
        const looks = [];
        for (const colorScheme of ['light', 'dark']) {
          await page.emulateMedia({ colorScheme });
          for (const part of ['body', 'form', 'form button']) {
            looks.push(await page.locator(part).evaluate((element) => globalThis.getComputedStyle(element).backgroundColor));
          }
        }
        return looks;
      };
      const dashboard = await looksAt(stage.router.adminOrigin);
      assert.deepEqual(await looksAt(address), dashboard);
      assert.equal(await page.getByRole('link', { name: 'Sign in to GitHub' }).getAttribute('href'), `${stage.github.origin}/login`);

      const posted = [];
      await page.context().route('**/settings/apps/new?*', (route) => {
        posted.push(JSON.parse(route.request().postDataJSON().manifest));
        return route.fulfill({ body: "We didn't find an App Manifest for your request." });
      });
      for (const count of [1, 2]) {
        await page.getByRole('button', { name: 'Continue to GitHub' }).click();
        await waitFor(() => posted.length === count, 'the form');
      }
      assert.deepEqual(posted, Array(2).fill(readForm(address).manifest));
    } finally {
      await browser.close();
    }
  });

  scenario('the address may be pasted in quotes', UNSTARTED, async (stage) => {
    assert.equal((await setUp(stage, [HOOK], { paste: ({ redirect }) => ` "${redirect}"` })).status, 0);
  });

  scenario('a foreign state is refused, and a later run takes the code alone', UNSTARTED, async (stage) => {
    const first = await setUp(stage, [HOOK], { paste: ({ redirect }) => `${redirect}0\n${redirect}`.replace(/&state=\w+$/, '') });
    assert.equal(first.status, 1);
    assert.equal(first.stderr.match(/state differs/g).length, 2);
    assert.deepEqual([stage.github.requests, readdirSync(first.cwd)], [[], []]);

    const paste = () => `not a code\nabc123\n ${first.redirect.searchParams.get('code')}\r`;
    const second = await setUp(stage, [HOOK, '--repository', 'octocat/a', '--maintainer', 'hubot'], { paste });
    assert.equal(second.status, 0);
    assert.match(second.stderr, /has no code[^]*does not know that code/);
    assert.match(second.read('rj-router.conf'), /\["octocat\/a"\][^]*\["hubot", ?"octocat"\]/);
  });

  scenario('what would fail later is refused before the browser is needed', UNSTARTED, async (stage) => {
    const cwd = emptyFolder(stage);
    symlinkSync('nowhere', join(stage.folder, 'link.conf'));
    for (const [args, cause] of [
      [[HOOK, '-c', stage.configFile], /rj-router.conf exists/],
      [[HOOK, '-c', '../link.conf'], /link.conf exists/],
      [[HOOK, '-c', '../other.conf'], /app.pem exists/],
      [[HOOK, '-c', 'a/b/c.conf'], /cannot create a\/b/],
      [[HOOK, '-c', '../app.pem/c.conf'], /cannot write in/],
      [[HOOK, '--repository', 'plane'], /OWNER\/NAME/],
      [[HOOK, '--org', 'a/b'], /--org takes/],
      [['https://example.org/healthz'], /health checks/],
      [['example.org'], /must be like https/],
    ]) {
      const { status, stdout, stderr } = await runProgram(['setup', ...args, '--api-url', stage.github.url], { cwd, env: ENV });
      assert.match(stderr, cause);
      assert.deepEqual([status === 0, stdout, readdirSync(cwd)], [false, '', []]);
    }
  });

  scenario('a key that cannot be written is printed', UNSTARTED, async (stage) => {
    const paste = ({ redirect }, cwd) => {
      writeFileSync(join(cwd, 'app.pem'), 'another key');
      return redirect;
    };
    const { status, stdout, read, secret } = await setUp(stage, [HOOK], { paste });
    assert.deepEqual([status, read('app.pem'), read('webhook.secret')], [1, 'another key', `${secret}\n`]);
    assert.ok(stdout.includes(stage.github.privateKey));
  });
});
