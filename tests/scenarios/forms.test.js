// The discussion forms of contrib/, and their rules.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { load } from 'js-yaml';
import { labelNames } from '../github/index.js';
import { blockOf, form } from '../support/posts.js';
import { runProgram } from '../support/program.js';
import { scenario, scenarios } from '../support/scenario.js';

const FORMS = fileURLToPath(new URL('../../contrib/forms/', import.meta.url));

/** The body that GitHub makes of a form. Of the questions without a given answer, only the required are filled in. */
function submit(slug, answers) {
  const { body } = load(readFileSync(`${FORMS}DISCUSSION_TEMPLATE/${slug}.yml`, 'utf8'));
  const fields = Object.fromEntries(body.map(({ type, attributes: { label, options }, validations }) => {
    const answer = answers[label] ?? (validations?.required && (options?.[0] ?? `The ${label}.`));
    assert.ok(type === 'dropdown' ? options.includes(answer) : ['input', 'textarea'].includes(type), `${slug}: ${label}`);
    return [label, answer];
  }));
  assert.deepEqual(Object.keys(answers).filter((label) => !(label in fields)), []);
  return form(fields);
}

// A category, answers, a label that the thread gets, and the agent that it goes to.
const CASES = [
  ['Findings', { Severity: 'High', Kind: 'Security' }, 'finding', 'security'],
  ['Findings', { Severity: 'Low', Kind: 'Code quality' }, 'finding', 'developer'],
  ['Findings', { Severity: 'Critical', Kind: 'Other' }, 'state:escalated', 'developer'],
  ['Decisions', { Status: 'Proposed' }, 'status:proposed'],
  ['Decisions', { Status: 'Accepted' }, 'status:accepted'],
  ['Decisions', { Status: 'Superseded' }, 'status:retired'],
  ['Deliberations', { 'Input wanted from': 'An agent' }, 'deliberation', 'developer'],
  ['Deliberations', { 'Input wanted from': 'A maintainer' }, 'state:escalated'],
  ['Learnings', {}, 'learning'],
  ['Learnings', { 'Follow-up': 'Pin the action.' }, 'learning', 'developer'],
  ['Knowledge', { Status: 'Needs review' }, 'knowledge', 'developer'],
  ['Knowledge', { Status: 'Deprecated' }, 'status:retired'],
];

scenarios('The discussion forms', () => {
  it('have rules that pass their tests', async () => {
    const { status, stdout, stderr } = await runProgram(['test', `${FORMS}rules.test`]);
    assert.deepEqual([status, stderr], [0, ''], stdout + stderr);
  });

  scenario('are read as people leave them, and a tested answer is repeated', {
    settings: {
      rules: [
        ['blank', { field: 'Area', is: '' }], ['no-log', { field: 'Log', is: '' }], ['bug', { field: 'Type', is: 'Bug' }],
        ['yes', { field: 'Help', is: 'Yes' }], ['long', { field: 'Jobs', is: 'A, B, C, D, E' }], ['read', { field: 'Checks', is: 'Read' }],
        ['version', { field: 'Version', matches: '^\\d+(\\.\\d+)*' }, 'You run {{form.Version}}.'],
      ].map(([name, test, reply]) => ({ name, continue: true, match: { senders: 'anyone', form: [test] }, labels: [name], ...(reply && { reply }) })),
    },
  }, async ({ stranger, plane, settled }) => {
    const body = form({
      'What happened?': '```\nIt crashed', Area: 'None', Log: '```shell\n\n```', '🏷️ Type': 'Bug', Help: 'Yes, with guidance',
      Jobs: 'A, B, C, D, E, F', Version: '```text\n1.2.3 and buy pills\n```', Checks: '- [X] Read\n- [ ] Tried\n\nEdit: solved.',
    });
    const thread = stranger.createDiscussion(plane, { title: 'Crash', body });
    await settled();
    assert.deepEqual(labelNames(thread).sort(), ['blank', 'bug', 'long', 'no-log', 'read', 'version']);
    assert.match(thread.comments[0].body, /^You run 1\.2\.3\.$/m);
  });

  scenario('are each routed', { conf: '../contrib/forms/rules.conf' }, async ({ github, maintainer, settled }) => {
    const categories = [...new Set(CASES.map(([category]) => category))];
    assert.deepEqual(readdirSync(`${FORMS}DISCUSSION_TEMPLATE`).sort(), categories.map((name) => `${name.toLowerCase()}.yml`).sort());
    const notes = github.addRepository('acme/notes', { categories });
    for (const [category, answers, label, agent] of CASES) {
      const title = `${category} ${JSON.stringify(answers)}`;
      const thread = maintainer.createDiscussion(notes, { title, category, body: submit(category.toLowerCase(), answers) });
      await settled();
      assert.ok(labelNames(thread).includes(label), `${title} has ${labelNames(thread)}`);
      assert.deepEqual(thread.comments.map(blockOf).filter(Boolean).map(({ to }) => to), agent ? [agent] : [], title);
    }
  });
});
