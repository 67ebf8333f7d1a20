import assert from 'node:assert/strict';
import { appKeys } from '../github/auth.js';
import { isGraphql } from '../github/faults.js';
import { assertRoutes } from '../support/expect.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';

const pem = (type) => appKeys().privateKey.export({ type, format: 'pem' });
const withKey = (key) => ({ files: { 'app.pem': key } });

scenarios("The App's key", () => {
  for (const type of ['pkcs1', 'pkcs8']) {
    for (const [name, end] of [['LF', '\n'], ['CRLF', '\r\n']]) {
      scenario(`${type} with ${name} loads`, withKey(pem(type).replaceAll('\n', end)), assertRoutes);
    }
  }

  for (const [how, key, cause] of [
    ['with literal \\n', pem('pkcs1').replaceAll('\n', '\\n'), /\\n/],
    ['in quotes', `"${pem('pkcs1').trim()}"`, /quot/i],
    ['as base64', Buffer.from(pem('pkcs1')).toString('base64'), /base64/i],
  ]) {
    scenario(`pasted ${how}, start-up names that cause`, { start: false, ...withKey(key) }, async ({ run }) => {
      const { status, stderr } = await run('serve');
      assert.equal(status, 1);
      assert.match(stderr, cause);
      assert.ok(!stderr.includes(pem('pkcs1').split('\n')[5]), 'the key is in the message');
    });
  }

  scenario('a client id serves as the App id', { github: { clientId: 'Iv23liExample' }, settings: { github: { app_id: 'Iv23liExample' } } }, assertRoutes);
});

scenarios('Tokens', () => {
  for (const seconds of [90, -90]) {
    scenario(`one is obtained with the clock ${seconds} s off`, UNSTARTED, async (stage) => {
      stage.github.world.clockSkew = seconds * 1000;
      await stage.router.start();
      await assertRoutes(stage);
    });
  }

  scenario('one of 2,000 characters is sent whole and never logged', UNSTARTED, async (stage) => {
    stage.github.auth.tokenLength = 2000;
    await stage.router.start();
    await assertRoutes(stage);
    const [token] = stage.github.auth.tokens.keys();
    assert.equal(token.length, 2000);
    assert.ok(!stage.router.lines.join('\n').includes(token.slice(8, 28)));
  });

  scenario('each installation has its own, minted once', { settings: { repositories: ['acme/*', 'beta/*', 'gamma/*'] } }, async (stage) => {
    const repositories = ['acme/hangar', 'beta/one', 'gamma/one', 'beta/two'].map((name) => stage.github.addRepository(name));
    await Promise.all([stage.plane, ...repositories].map((repository) => assertRoutes(stage, repository)));
    await assertRoutes(stage, repositories[1]);
    assert.deepEqual(stage.github.requestsOf('token').map(({ path }) => path).sort(),
      stage.github.world.installations.map(({ id }) => `/app/installations/${id}/access_tokens`).sort());
  });

  scenario('a revoked one is replaced', async (stage) => {
    await assertRoutes(stage);
    stage.github.auth.tokens.clear();
    await assertRoutes(stage);
    assert.equal(stage.github.requestsOf('token').length, 2);
  });

  scenario('a 401 for a fresh one loses nothing', async (stage) => {
    const fault = stage.github.faults.inject('fresh-token', { when: isGraphql });
    await assertRoutes(stage);
    assert.equal(fault.hits, 1);
  });

  scenario('a personal token needs no App', {
    start: false, hook: { style: 'repository' },
    settings: { github: { app_id: undefined, private_key_file: undefined, token_file: 'personal.token' } },
  }, async (stage) => {
    stage.write('personal.token', `${stage.github.auth.personalToken('octocat')}\n`);
    await stage.router.start();
    const thread = await assertRoutes(stage);
    assert.equal(thread.comments[0].author.login, 'octocat');
    assert.equal(stage.router.decisions({ kind: 'discussion_comment.created' })[0].outcome, 'echo');
    assert.deepEqual(stage.github.requests.filter((request) => !isGraphql(request)), []);
  });

  scenario("for a repository's webhook, the installation is looked up once", { hook: { style: 'repository' } }, async (stage) => {
    await assertRoutes(stage);
    await assertRoutes(stage);
    assert.deepEqual(stage.github.requestsOf('installation').map(({ path }) => path), ['/repos/acme/plane/installation']);
  });

  scenario('Enterprise Server has its own URLs', { github: { enterprise: true } }, async (stage) => {
    await assertRoutes(stage);
    assert.match(stage.github.requestsOf('token')[0].path, /^\/api\/v3\/app\//);
    assert.equal(stage.github.requestsOf('mutation')[0].path, '/api/graphql');
  });
});
