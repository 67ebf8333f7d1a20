import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';

const agents = ['a', 'b'].map((name) => ({ name, logins: [`${name}-bot`], capacity: 0 }));
const form = [{ field: 'Status', is: 'Draft' }];

async function warnings({ configure, run }, settings, conf) {
  configure({ conf, settings: { ...(!conf && { agents }), ...settings } });
  const { ok, problems } = JSON.parse((await run('check', '--rules-only', '--json')).stdout);
  assert.ok(ok && problems.every(({ line }) => line > 0), JSON.stringify(problems));
  return problems.map(({ message }) => message).join('\n');
}

scenarios('check', () => {
  for (const conf of ['starter.conf', 'agents.conf', 'forms.conf']) {
    scenario(`passes ${conf}, and touches nothing`, { ...UNSTARTED, conf }, async ({ run, folder, github }) => {
      const files = readdirSync(folder);
      const { status, stderr } = await run('check');
      assert.equal(status, 0, stderr);
      assert.equal(JSON.parse((await run('check', '--json')).stdout).ok, true);
      assert.deepEqual([readdirSync(folder), github.requests], [files, []]);
    });
  }

  for (const [fault, settings, wrong, right] of [
    ['an unknown key', { maintainrs: ['octocat'] }, 'maintainrs', /maintainers/],
    ['a wrong type', { log: { level: 77777 } }, '77777', /level/],
    ['an unknown agent', { rules: [{ name: 'typo', match: { severity: 'high' }, handoff: 'ironclow' }] }, 'ironclow', /ironclaw/],
    ['an unusable pattern', { rules: [{ name: 'open', match: { title: 'a(b' }, labels: ['x'] }] }, 'a(b', /parenthes/],
  ]) {
    scenario(`gives the line of ${fault}, as serve does`, { ...UNSTARTED, settings }, async ({ run, configFile }) => {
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
    scenario(`names ${file} when it is missing`, UNSTARTED, async ({ run, folder }) => {
      rmSync(join(folder, file));
      const { status, stdout, stderr } = await run('check');
      assert.equal(status, 1);
      assert.ok((stdout + stderr).includes(file), stdout + stderr);
    });
  }

  scenario('check --rules-only needs no secret', UNSTARTED, async ({ run, folder }) => {
    for (const file of ['app.pem', 'webhook.secret']) rmSync(join(folder, file));
    assert.deepEqual([(await run('check')).status, (await run('check', '--rules-only')).status], [1, 0]);
  });
});

scenarios('The warnings of check', () => {
  scenario('a shadowed rule, and no other', UNSTARTED, async (stage) => {
    for (const [shadows, first, second] of [
      [true, {}, { match: { category: 'Ideas' } }],
      [true, { match: { on: 'discussion', senders: 'anyone' } }, {}],
      [true, { match: { label_contains: 'cred' } }, { match: { label_contains: 'Credential' } }],
      [true, { match: { repository: 'acme/*' } }, { match: { repository: 'acme/p*' } }],
      [true, { handoff: 'a' }, { handoff: 'a', match: { severity: 'high' } }],
      [true, { unless: { category: 'x' } }, { unless: { category: ['x', 'y'] } }],
      [false, { continue: true }, {}],
      [false, { shadow: true }, {}],
      [false, { unless: { category: 'x' } }, {}],
      [false, {}, { match: { senders: 'anyone' } }],
      [false, { match: { on: 'discussion' } }, { match: { on: 'discussion_comment.created' } }],
      [false, { match: { severity: 'high' } }, { match: { severity: ['high', 'low'] } }],
      [false, { match: { title: 'a' } }, { match: { title: 'A' } }],
      [false, { match: { campaign_prefix: 'hs-x' } }, { match: { campaign_prefix: 'hs' } }],
      [false, { handoff: 'a' }, { handoff: 'b' }],
      [false, { handoff: 'a' }, { handoff: 'a', match: { to: 'b' } }],
      [false, { match: { category: 'x' }, priority: 1 }, { priority: 2 }],
    ]) {
      const found = await warnings(stage, { rules: [{ name: 'one', ...first }, { name: 'two', ...second }] });
      assert.match(found, shadows ? /^the rule "two" is always shadowed by "one"/ : /^$/, JSON.stringify([first, second]));
    }
  });

  scenario('a rule that cannot fire', UNSTARTED, async (stage) => {
    for (const [rule, cause, settings] of [
      [{ match: { severity: 'high' }, unless: { severity: ['high', 'low'] } }, /vetoes all/],
      [{ match: { label_added: 'x', on: 'discussion.created' } }, /only on discussion\.labeled/],
      [{ match: { label_removed: 'x', on: 'discussion.labeled' } }, /only when a label is taken off/],
      [{ match: { command: 'close', on: 'discussion.created' } }, /only on a new comment/],
      [{ match: { idle_for: '3d' }, reopen: true }, /takes only open threads/],
      [{ match: { idle_for: '3m' }, close: true }, /m is minutes/],
      [{ match: { type: 'plain', to: 'a' } }, /no block/],
      [{ match: { type: 'plain', campaign_prefix: 'hs' } }, /no block/],
      [{ match: { from: 'a' }, handoff: 'a' }, /own sender/],
      [{ match: { repository: 'other/plane' } }, /"repositories" has none/],
      [{}, /only trusted senders/, { agents: [], maintainers: [] }],
      [{ match: { senders: 'anyone', type: 'report' } }, /nobody is trusted/, { agents: [], maintainers: [] }],
      [{ match: { form } }, /leaves out senders/],
      [{ match: { form, senders: 'trusted' } }, /^$/],
    ]) {
      assert.match(await warnings(stage, { rules: [{ name: 'one', ...rule }], ...settings }), cause);
    }
  });

  scenario('rules that undo each other', UNSTARTED, async (stage) => {
    const warn = { match: { idle_for: '60d' }, labels: 'stale' };
    const afterWarning = { idle_for: '7d', thread_label: 'stale' };
    for (const [first, second, cause] of [
      [{ labels: 'x', continue: true }, { match: { title: 'a' }, remove_labels: 'X' }, /"two" undoes "one".*removes the label "x"/],
      [{ match: { command: 'a' }, close: true, continue: true }, { match: { command: 'a' }, reopen: true }, /reopens what the other closes/],
      [{ match: { idle_for: '9d' }, close: true }, { match: { idle_for: '1d', state: 'closed' }, reopen: true }, /"two" undoes "one"/],
      [{ match: { label_added: 'x' }, remove_labels: 'x' }, { match: { label_removed: 'x' }, labels: 'x' }, /sets the label "x"/],
      [warn, { match: afterWarning, remove_labels: 'stale' }, /removes the label "stale"/],
      [warn, { match: afterWarning, remove_labels: 'stale', close: true }, /^$/],
      [warn, { match: { on: 'discussion_comment', thread_label: 'stale' }, remove_labels: 'stale' }, /^$/],
      [{ match: { command: 'close' }, close: true, continue: true }, { match: { command: 'reopen' }, reopen: true }, /^$/],
    ]) {
      assert.match(await warnings(stage, { rules: [{ name: 'one', ...first }, { name: 'two', ...second }] }), cause);
    }
  });

  scenario('an agent that nothing reaches', UNSTARTED, async (stage) => {
    const team = [{ name: 'a', fallback: ['b'] }, { name: 'b' }, { name: 'c' }];
    assert.match(await warnings(stage, { agents: team, rules: [{ name: 'one', handoff: 'a' }] }), /^no rule or fallback reaches the agent c,.*$/);
  });

  scenario('none for the shipped rules', UNSTARTED, async (stage) => {
    for (const conf of ['agents.conf', 'forms.conf', 'starter.conf']) assert.equal(await warnings(stage, {}, conf), '');
  });
});

scenarios('check and the files that serve writes', () => {
  scenario('it fails where serve would, and creates nothing', { ...UNSTARTED, engine: 'sqlite' }, async ({ configure, run, folder }) => {
    const before = readdirSync(folder);
    for (const [settings, status, cause] of [
      [{ store: { path: 'nowhere/x.db' } }, 1, /store\.path: .*nowhere: No such file/],
      [{ store: { path: 'app.pem/x.db' } }, 1, /store\.path: .*Not a directory/],
      [{ conversation_log: folder }, 1, /conversation_log: .*is a folder/],
      [{ conversation_log: 'talk.log' }, 0, /^$/],
    ]) {
      configure({ settings: { agents, rules: [], ...settings } });
      const result = await run('check');
      assert.equal(result.status, status);
      assert.match(result.stderr, cause);
      assert.equal((await run('check', '--rules-only')).status, 0);
    }
    assert.deepEqual(readdirSync(folder), before);
  });
});
