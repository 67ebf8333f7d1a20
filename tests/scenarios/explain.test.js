import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { commands, post, sql } from '../support/operator.js';
import { finding, LEAKED_TOKEN, report, responseSaying } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';

const RESPONSE = responseSaying('Rotated.');
const RULES = [
  { name: 'watch', priority: 1, shadow: true, match: { meta: [{ path: 'context.file', matches: '\\.ya?ml$' }] }, labels: ['yaml'] },
  { name: 'urgent', priority: 5, match: { severity: 'critical' }, unless: { from: 'picoclaw' }, escalate: true },
  { name: 'credentials', match: { label_contains: ['credential', 'clé'] }, handoff: 'hexstrike-ai', reply: 'Over to "{{to}}".\nThanks.' },
  { name: 'rest', match: { type: 'report' }, handoff: 'picoclaw', reply: false, action_requested: 'fix' },
];
const RUNNING = { settings: { rules: RULES } };
const STOPPED = { ...RUNNING, start: false };

async function explained({ run }, ...args) {
  const { status, stdout, stderr } = await run('explain', ...args);
  assert.equal(status, 0, stderr);
  return args.includes('--json') ? JSON.parse(stdout) : stdout;
}

const trial = ({ admin }, body) => (
  admin('/api/v1/explain', { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) })
);
const states = ({ decision }) => decision.handoffs.map(({ state }) => state);
const eventId = (stage, kind) => `${sql(stage, `SELECT id FROM events JOIN rulings ON event_id = id WHERE kind = '${kind}' AND outcome = 'routed'`)[0].id}`;

scenarios('Explain', () => {
  scenario('a Markdown file needs no secret, and is shown redacted', STOPPED, async (stage) => {
    for (const name of ['webhook.secret', 'admin.token', 'app.pem']) rmSync(join(stage.folder, name));
    const file = stage.write('post.md', finding({ text: `Leaked ${LEAKED_TOKEN}`, note: LEAKED_TOKEN }).body);
    const text = await explained(stage, file);
    assert.match(text, /^Trust: trusted, from ironclaw/m);
    assert.match(text, /urgent \(.*:\d+\)\n +failed at severity: wanted "critical", found "high"/);
    assert.match(text, /rest .*\n +not reached: "credentials" matched first/);
    assert.match(text, /\| Over to "hexstrike-ai"/);
    assert.match(text, /labels to add: .*handoff:hexstrike-ai/);
    assert.ok(!(text + JSON.stringify(await explained(stage, file, '--json'))).includes(LEAKED_TOKEN));

    const stranger = await explained(stage, file, '--author', 'stranger');
    assert.match(stranger, /^Title \(untrusted\).*\nTrust: not trusted[^]*^Effects: none/m);
  });

  scenario("the author is named, and the public's result is shown where it differs", {
    start: false,
    settings: {
      rules: [
        { name: 'accept', match: { body: 'Accepted' }, labels: ['accepted'] },
        { name: 'thank', match: { senders: 'anyone', body: 'v\\d' }, reply: '{{author}} runs {{body}}.' },
      ],
    },
  }, async (stage) => {
    const of = (body, ...args) => explained(stage, stage.write('post.md', body), ...args);
    const text = await of('Accepted {{x}}');
    assert.match(text, /^Author: octocat \(maintainer\), assumed; --author names another$/m);
    assert.match(text, /to add: accepted\nFrom the public.*\n.*\n +accept .*\n +failed at senders[^]*^ {2}Effects: none/m);
    assert.match(await of('v1 or so'), /@octocat runs v1 or so[^]*From the public[^]*@a-stranger runs v1\./);

    const { event, public: theirs } = await of('Accepted', '--json');
    assert.deepEqual([event.author_role, event.author_assumed, theirs.event.author_role], ['maintainer', true, 'stranger']);
    for (const alike of [await of('v1'), await of('Accepted', '--author', 'octocat'), await of(finding().body)]) {
      assert.doesNotMatch(alike, /From the public/);
    }
    assert.match(await of('v1', '--author', 'mallory'), /^Author: mallory \(stranger\)$/m);
  });

  scenario('findings that fare alike at a rule share an entry', STOPPED, async (stage) => {
    const findings = ['low', 'high', 'critical', 'low'].map((severity, i) => [severity, `Hole ${i}`]);
    const payload = stage.withheld(() => stage.agent.createDiscussion(stage.plane, report({ from: 'ironclaw', campaign: 'c', findings })));
    const explanation = await explained(stage, stage.write('payload.json', JSON.stringify(payload)), '--json');
    assert.deepEqual(explanation.rules[1].results, [
      { result: 'failed', findings: '1-2, 4', count: 3, criterion: 'severity', wanted: ['critical'], found: ['low', 'high'] },
      { result: 'matched', findings: '3', count: 1 },
    ]);
    assert.deepEqual(explanation.findings.map(({ rules }) => rules.join()), ['rest', 'rest', 'urgent', 'rest']);
  });

  scenario('a URL is read from GitHub, and a comment is decided after the earlier posts', STOPPED, async (stage) => {
    let comment;
    stage.withheld(() => (comment = stage.agent.comment(stage.agent.createDiscussion(stage.plane, finding()), RESPONSE)));
    const url = 'https://github.com/acme/plane/discussions/1';
    assert.deepEqual(states(await explained(stage, url, '--json')), ['open']);
    assert.deepEqual(states(await explained(stage, `${url}#discussioncomment-${comment.id}`, '--json')), ['resolved']);
    for (const [wrong, cause] of [[`${url}#discussioncomment-1`, /no comment 1/], [`${url}9`, /#19 cannot be read/]]) {
      const { status, stderr } = await stage.run('explain', wrong);
      assert.equal(status, 1);
      assert.match(stderr, cause);
    }
    assert.deepEqual(stage.github.requestsOf('mutation'), []);
  });

  scenario('a stored event is explained as its thread stood then', RUNNING, async (stage) => {
    stage.agent.comment(await post(stage, 'Key'), RESPONSE);
    await stage.settled();
    const opening = eventId(stage, 'discussion.created');
    for (const [id, state] of [[opening, 'open'], [eventId(stage, 'discussion_comment.created'), 'resolved']]) {
      const explanation = await commands(stage).json('explain', id);
      assert.deepEqual([states(explanation), explanation.as_recorded, explanation.caveats], [[state], true, []]);
    }
    await stage.router.stop();
    stage.configure({ settings: { rules: [{ name: 'all', handoff: 'picoclaw' }] } });
    await stage.router.start();
    const { text, fails } = commands(stage);
    assert.match(await text('explain', opening), /Decision: routed \(rules: all\)[^]*Recorded at .*rules: credentials[^]*now runs[^]*differs/);
    await fails(['explain', '999'], 1, /there is no event 999/);
    await fails(['explain', opening, '--author', 'x'], 2, /--author is for a file/);
    sql(stage, 'UPDATE events SET data = NULL');
    await fails(['explain', opening], 1, /is pruned/);
  });

  scenario('a deadline is explained too', {
    settings: { agents: [{ name: 'ironclaw', logins: ['rj-agent-bot[bot]'] }, { name: 'hexstrike-ai', acknowledge_within: '1s', attempts: 1 }] },
  }, async (stage) => {
    await post(stage, 'Key');
    await stage.router.waitFor(async () => (await stage.admin('/api/v1/handoffs?state=escalated')).json.handoffs.length, 'the escalation');
    const explanation = await commands(stage).json('explain', eventId(stage, 'handoff.deadline'));
    assert.deepEqual([states(explanation), explanation.as_recorded], [['escalated'], true]);
  });

  scenario('the rules come with hits, and their text decides as they do', RUNNING, async (stage) => {
    await post(stage, 'Key');
    const { rules, text } = (await stage.admin('/api/v1/rules')).json;
    assert.deepEqual(rules.map(({ name, priority, shadow, hits, last_hit_at: at }) => [name, priority, shadow, hits, !!at]), [
      ['watch', 1, true, 1, true], ['urgent', 5, false, 0, false], ['credentials', 100, false, 1, true], ['rest', 100, false, 0, false],
    ]);
    assert.doesNotMatch(text, /senders|secret/);
    const findings = [['critical', 'Hole'], ['low', 'Dent']];
    for (const { body } of [finding(), report({ from: 'picoclaw', campaign: 'c', findings }), report({ from: 'ironclaw', campaign: 'c', findings })]) {
      // A reply holds the time, so only two that were made in the same second can be equal.
      const [running, copied] = await stage.router.waitFor(async () => {
        const second = new Date().getSeconds();
        const both = await Promise.all([undefined, text].map(async (scratch) => {
          const { json } = await trial(stage, { post: body, rules: scratch });
          return [json.rules.map(({ results }) => results), json.decision, json.effects.filter(({ notice }) => !notice)];
        }));
        return second === new Date().getSeconds() && both;
      });
      assert.deepEqual(copied, running);
    }
  });

  scenario('scratch rules hold for one call, and read no file', RUNNING, async (stage) => {
    await post(stage, 'Key');
    const event = Number(eventId(stage, 'discussion.created'));
    const mine = 'rules = ({ name = "mine"; handoff = "picoclaw"; });';
    const { json } = await trial(stage, { event, rules: mine });
    assert.deepEqual([json.decision.rules, json.recorded.rules, json.as_recorded], [['mine'], ['credentials'], false]);
    assert.deepEqual((await trial(stage, { event })).json.decision.rules, ['credentials']);

    const file = stage.write('more.conf', mine);
    for (const [rules, cause] of [
      [`\n@include "${file}"`, /@include is not allowed/],
      [`rules = ();\nrules_files = "${file}";`, /only rules/],
      ['rules = (\n{ name = "x"; handoff = "picoclow"; });', /did you mean "picoclaw"/],
    ]) {
      const { status, json: { problems } } = await trial(stage, { event, rules });
      assert.deepEqual([status, problems.map(({ line }) => line)], [400, [2]]);
      assert.match(problems[0].message, cause);
    }
    for (const body of [{}, { event: '1' }, { event, post: 'x' }, { post: 'x', rule: '' }, { post: 'x', repository: 'x' }]) {
      assert.equal((await trial(stage, body)).status, 400, JSON.stringify(body));
    }
    assert.equal((await stage.admin('/api/v1/handoffs')).json.handoffs.length, 1);
  });

  scenario('the playground bounds its trace and its rules, and still decides every finding', async (stage) => {
    const findings = Array.from({ length: 1000 }, (_, index) => [index < 999 ? 'low' : 'critical', `Dent ${index}`]);
    const { body } = report({ from: 'picoclaw', campaign: 'c', findings });
    const rules = (count) => `rules = (${Array.from({ length: count }, (_, index) => (
      `{ name = "r${index}"; match = { severity = "critical"; }; handoff = "ironclaw"; }`
    ))});`;
    const { json } = await trial(stage, { post: body, rules: rules(1000) });
    assert.deepEqual([json.untraced_findings, json.rules[0].results[0].findings, json.decision.rules], [950, '1-50', ['r0']]);
    assert.match(json.caveats[0], /last 950 findings are decided/);
    const refused = await trial(stage, { post: body, rules: rules(1002) });
    assert.equal(refused.status, 400);
    assert.match(refused.json.problems[0].message, /at most 1000 rules more/);
  });
});
