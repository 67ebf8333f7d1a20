// What the commands do by themselves: no router runs here.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { it } from 'node:test';
import { runHelper } from '../support/helper.js';
import { runProgram, spawnProgram } from '../support/program.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';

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

scenarios('Arguments', () => {
  it('a slip is named, with the nearest spelling', async () => {
    for (const [args, message] of [
      [['chek'], /did you mean "check"/],
      [['help', 'sned'], /did you mean "send"/],
      [['--versoin'], /did you mean "--version"/],
      [['serve', '--dryrun'], /did you mean "--dry-run"/],
      [['check', '--json=yes'], /--json takes no value/],
      [['check', '-c', ''], /--config needs a value/],
      [['check', 'other.conf'], /unexpected argument "other.conf"/],
      [['-c', 'other.conf', 'check'], /a command must come before "-c"/],
      [['\x1b[2J'], /"\\u001b\[2J"/],
    ]) {
      const { status, stderr } = await runProgram(args);
      assert.equal(status, 2, args.join(' '));
      assert.match(stderr, message);
    }
  });

  it('help COMMAND is COMMAND --help', async () => {
    assert.deepEqual(await runProgram(['help', 'send']), await runProgram(['send', '--help']));
  });

  it('output that cannot be written is a failure', async () => {
    const full = openSync('/dev/full', 'w');
    const child = spawnProgram(['--version'], { stdio: ['ignore', full, 'pipe'] });
    closeSync(full);
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
    assert.equal(status, 1);
    assert.match(stderr, /cannot write to standard output/);
  });

  scenario('the configuration is -c, else $RJ_ROUTER_CONFIG, else the one here', UNSTARTED, async ({ folder }) => {
    const fileOf = async (variable, ...args) => {
      const { stdout } = await runProgram(['check', '--json', ...args], { cwd: folder, env: { RJ_ROUTER_CONFIG: variable } });
      return JSON.parse(stdout).file;
    };
    assert.deepEqual([await fileOf('b', '-c', 'a'), await fileOf('b'), await fileOf('')], ['a', 'b', 'rj-router.conf']);
  });
});

scenarios('The program file', () => {
  it('is position-independent, with full RELRO', async () => {
    const { stdout } = await runHelper('readelf', ['-Wld', resolve(process.env.RJ_ROUTER)], { LC_ALL: 'C' });
    for (const mark of [/\(FLAGS_1\).* PIE\b/, /^ +GNU_RELRO /m, /\(FLAGS(_1)?\).*[ _]NOW\b/]) assert.match(stdout, mark);
  });
});
