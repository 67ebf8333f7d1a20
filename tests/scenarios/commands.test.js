import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { stringify } from '../github/json.js';
import { assertHandedOff } from '../support/expect.js';
import { AGENT_LOGIN, finding } from '../support/posts.js';
import { runProgram } from '../support/program.js';
import { scenario, scenarios } from '../support/scenario.js';

const stopped = { start: false };

scenarios('Usage', () => {
  it('--version names the program', async () => {
    const { status, stdout } = await runProgram(['--version']);
    assert.equal(status, 0);
    assert.match(stdout, /^rj-router \d+\.\d+\.\d+\n/);
  });

  it('--help lists the commands, and each has its own', async () => {
    const overview = await runProgram(['--help']);
    assert.equal(overview.status, 0);
    for (const [command, option] of [['serve', '--dry-run'], ['check', '--json'], ['send', '--url']]) {
      assert.match(overview.stdout, new RegExp(`^\\s+${command}\\b`, 'm'));
      const { status, stdout } = await runProgram([command, '--help']);
      assert.equal(status, 0);
      assert.ok(stdout.includes(option), `${command} --help lacks ${option}`);
    }
  });

  it('wrong usage exits with 2', async () => {
    for (const args of [[], ['frobnicate'], ['check', '--frobnicate'], ['check', '-c'], ['send']]) {
      const { status, stdout, stderr } = await runProgram(args);
      assert.deepEqual([status, stdout], [2, ''], args.join(' '));
      assert.match(stderr, /\w/);
    }
  });
});

scenarios('check', () => {
  for (const conf of ['starter.conf', 'agents.conf', 'forms.conf']) {
    scenario(`passes ${conf}, and touches nothing`, { ...stopped, conf }, async ({ run, folder, github }) => {
      const files = readdirSync(folder);
      const { status, stderr } = await run('check');
      assert.equal(status, 0, stderr);
      assert.equal(typeof JSON.parse((await run('check', '--json')).stdout), 'object');
      assert.deepEqual([readdirSync(folder), github.requests], [files, []]);
    });
  }

  for (const [fault, settings, wrong, right] of [
    ['an unknown key', { maintainrs: ['octocat'] }, 'maintainrs', /maintainers/],
    ['a wrong type', { log: { level: 77777 } }, '77777', /level/],
    ['an unknown agent', { rules: [{ name: 'typo', match: { severity: 'high' }, handoff: 'ironclow' }] }, 'ironclow', /ironclaw/],
    ['an unusable pattern', { rules: [{ name: 'open', match: { title: 'a(b' }, labels: ['x'] }] }, 'a(b', /parenthes/],
  ]) {
    scenario(`gives the line of ${fault}, as serve does`, { ...stopped, settings }, async ({ run, configFile }) => {
      const line = readFileSync(configFile, 'utf8').split('\n').findIndex((text) => text.includes(wrong)) + 1;
      for (const command of [['check'], ['serve'], ['check', '--json']]) {
        const { status, stdout, stderr } = await run(...command);
        assert.equal(status, 1);
        assert.match(stdout + stderr, right);
        if (command.includes('--json')) assert.match(JSON.stringify(JSON.parse(stdout)), new RegExp(`"line":${line}\\b`));
        else assert.ok((stdout + stderr).includes(`${configFile}:${line}:`), stdout + stderr);
      }
    });
  }

  for (const file of ['app.pem', 'webhook.secret', 'rj-router.conf']) {
    scenario(`names ${file} when it is missing`, stopped, async ({ run, folder }) => {
      rmSync(join(folder, file));
      const { status, stdout, stderr } = await run('check');
      assert.equal(status, 1);
      assert.ok((stdout + stderr).includes(file), stdout + stderr);
    });
  }
});

scenarios('send', () => {
  scenario('signs and posts a payload file', async ({ agent, plane, withheld, write, run, hook, router, settled }) => {
    const file = write('payload.json', stringify(withheld(() => agent.createDiscussion(plane, finding()))));
    const { status, stderr } = await run('send', '--url', hook.url, file);
    assert.equal(status, 0, stderr);
    await router.decision({ outcome: 'routed' });
    await settled();
    assertHandedOff(plane.discussions[0]);
  });

  scenario('sends the kind of event that it is told', async ({ write, run, hook }) => {
    const file = write('ping.json', '{"zen": "Hello"}');
    assert.equal((await run('send', '--url', hook.url, '--event', 'ping', file)).status, 0);
    assert.equal((await run('send', '--url', hook.url, '--event', 'discussion', file)).status, 1);
  });

  scenario('makes a discussion of Markdown, for the listener in the file', stopped, async ({ write, run, router, configure }) => {
    await router.start({ args: ['--dry-run'] });
    configure({ settings: { webhook: { listen: new URL(router.webhookOrigin).host } } });
    const options = ['--repository', 'acme/hangar', '--author', AGENT_LOGIN, '--category', 'Findings', '--number', '7', '--title', 'A key'];
    const { status, stderr } = await run('send', ...options, write('post.md', finding().body));
    assert.equal(status, 0, stderr);
    const { kind, thread, sender, outcome } = await router.decision({});
    assert.deepEqual([kind, thread, sender, outcome], ['discussion.created', 'acme/hangar#7', AGENT_LOGIN, 'routed']);
  });

  scenario('fails, and says why, when it is refused or nobody listens', async ({ write, run, hook, router }) => {
    const send = () => run('send', '--url', hook.url, '--event', 'ping', write('ping.json', '{}'));
    write('webhook.secret', 'not what the router was started with\n');
    const refused = await send();
    assert.equal(refused.status, 1);
    assert.match(refused.stdout + refused.stderr, /signature/i);

    await router.stop();
    const unheard = await send();
    assert.equal(unheard.status, 1);
    assert.match(unheard.stderr, /connect/i);
  });
});
