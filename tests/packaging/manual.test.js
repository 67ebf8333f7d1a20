// The manual pages and the completion, as installed under $RJ_DATADIR, against what $RJ_ROUTER says of itself.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { captures } from '../support/manual.js';

const { RJ_ROUTER, RJ_DATADIR } = process.env;

function output(program, args, env = {}) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8', env: { ...process.env, ...env } });
  assert.ifError(error);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return stdout;
}

const commands = captures(output(RJ_ROUTER, ['help']), /^ {2}([a-z][\w-]*)/gm);
const optionsOf = (command) => captures(output(RJ_ROUTER, ['help', command]), /^ {2}(?:-\w,| {3}) (--[\w-]+)/gm);
const man = (section, name) =>
  output('man', ['--warnings', '-M', `${RJ_DATADIR}/man`, section, name], { MANWIDTH: '80', LC_ALL: 'C.UTF-8' });

/** What Tab offers after these words. A request to readline, as for file names, shows as "-o NAME". */
function complete(...words) {
  const script = `source "$0"; compopt() { echo "$*"; }
    COMP_WORDS=(rj-router "$@"); COMP_CWORD=$#
    _rj_router rj-router "\${!#}"; printf '%s\\n' "\${COMPREPLY[@]}"`;
  const lines = output('bash', ['-c', script, `${RJ_DATADIR}/bash-completion/completions/rj-router`, ...words]);
  return lines.split('\n').filter(Boolean).sort();
}

test('rj-router(8) has each command with its options', () => {
  const parts = man('8', 'rj-router').split(/^ {3}rj-router /m);
  assert.ok(commands.includes('serve') && optionsOf('serve').includes('--config'));
  for (const command of commands) {
    const part = parts.find((text) => text.startsWith(`${command} [`));
    assert.ok(part, command);
    for (const option of optionsOf(command)) assert.ok(option === '--help' || part.includes(option), `${command} ${option}`);
  }
});

for (const [section, name, sources] of [['5', 'rj-router.conf', ['configuration', 'rules']], ['7', 'rj-meta', ['rj-meta']]]) {
  test(`${name}(${section}) has each cell of its tables, and no raw table`, () => {
    const page = man(section, name);
    const letters = (text) => text.replace(/\W/g, '');
    const pageLetters = letters(page);
    const rows = sources.flatMap((source) =>
      captures(readFileSync(`${RJ_DATADIR}/doc/rj-router/docs/${source}.md`, 'utf8'), /^\|(.*)\n(?!\|-)/gm));
    assert.ok(rows.length > 10);
    for (const cell of rows.flatMap((row) => row.split(/\||\]\([^)]*\)/))) assert.ok(pageLetters.includes(letters(cell)), cell);
    assert.doesNotMatch(page, /\|---/);
  });
}

test('commands and their options are completed', () => {
  assert.deepEqual(complete('help', ''), [...commands].sort());
  assert.deepEqual(complete('ser'), ['serve']);
  for (const command of commands) assert.deepEqual(complete(command, '--'), optionsOf(command).sort());
  assert.deepEqual(complete('nonsense', '--'), []);
});

test('verbs and files are completed where they belong', () => {
  assert.deepEqual(complete('handoffs', ''), ['cancel', 'offer', 'reassign', 'resolve', 'show']);
  assert.deepEqual(complete('handoffs', '--config', '=', 'a.conf', 're'), ['reassign', 'resolve']);
  assert.deepEqual(complete('handoffs', 'show', ''), []);
  assert.deepEqual(complete('serve', ''), []);
  for (const words of [['serve', '-c'], ['serve', '--config', '='], ['backtest'], ['test', 'a.test'], ['send', '--']]) {
    assert.deepEqual(complete(...words, ''), ['-o default'], words.join(' '));
  }
});
