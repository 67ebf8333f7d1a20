// What the commands do by themselves: no router runs here.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { it } from 'node:test';
import { runHelper } from '../support/helper.js';
import { AGENT_LOGIN, finding } from '../support/posts.js';
import { runProgram, spawnProgram } from '../support/program.js';
import { scenario, scenarios } from '../support/scenario.js';
import { MAINTAINER } from '../support/stage.js';

const stopped = { start: false };

/** A scenario whose configuration names a listener that only records. send() resolves to what it was sent. */
function sending(name, body) {
  scenario(name, stopped, async (stage) => {
    const received = [];
    const server = createServer(async (request, response) => {
      received.push({ headers: request.headers, json: await text(request) });
      response.writeHead(202).end('{"reason": "stored"}');
    });
    const socket = join(stage.folder, 'webhook.sock');
    await once(server.listen(socket), 'listening');
    stage.configure({ settings: { webhook: { listen: `unix:${socket}` } } });
    const send = async (file, content, ...options) => {
      const { status, stderr } = await stage.run('send', stage.write(file, content), ...options);
      assert.equal(status, 0, stderr);
      return { ...received.at(-1), payload: JSON.parse(received.at(-1).json) };
    };
    await body({ ...stage, send, received }).finally(() => server.close());
  });
}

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

  scenario('the configuration is -c, else $RJ_ROUTER_CONFIG, else the one here', stopped, async ({ folder }) => {
    const fileOf = async (variable, ...args) => {
      const { stdout } = await runProgram(['check', '--json', ...args], { cwd: folder, env: { RJ_ROUTER_CONFIG: variable } });
      return JSON.parse(stdout).file;
    };
    assert.deepEqual([await fileOf('b', '-c', 'a'), await fileOf('b'), await fileOf('')], ['a', 'b', 'rj-router.conf']);
  });

  scenario('check --rules-only needs no secret', stopped, async ({ run, folder }) => {
    for (const file of ['app.pem', 'webhook.secret']) rmSync(join(folder, file));
    assert.deepEqual([(await run('check')).status, (await run('check', '--rules-only')).status], [1, 0]);
  });
});

scenarios('What send sends', () => {
  sending('a payload goes signed, as the kind that it shows', async ({ send, secret }) => {
    for (const [event, content] of [
      ['discussion', '{"discussion": {}}'], ['discussion_comment', '{"discussion": {}, "comment": {}}\r\n'], ['ping', '{"zen": "é"}'],
    ]) {
      const { headers, json } = await send('payload', `\ufeff${content}`);
      const signature = `sha256=${createHmac('sha256', secret).update(content).digest('hex')}`;
      assert.deepEqual([json, headers['x-github-event'], headers['x-hub-signature-256']], [content, event, signature]);
    }
  });

  sending('Markdown is posted where, and by whom, the configuration takes it', async ({ send }) => {
    const { payload } = await send('post.md', finding().body, '--category', 'Q&A');
    const { user, category, body } = payload.discussion;
    assert.deepEqual([payload.repository.full_name, user.login, category.slug, body], ['acme/example', AGENT_LOGIN, 'q-a', finding().body]);
    assert.equal((await send('post.md', 'Hello')).payload.sender.login, MAINTAINER);
  });

  sending('the title is the first heading, else the first line', async ({ send }) => {
    for (const [markdown, title] of [['Text\r\n\r\n## Héading\r\n', 'Héading'], ['\ufeff\n{One}\nTwo', '{One}'], ['```\nx\n```', 'Untitled']]) {
      assert.equal((await send('post.md', markdown)).payload.discussion.title, title);
    }
  });

  sending('each post and repository has its own ids', async ({ send }) => {
    const idsOf = async (...args) => {
      const { discussion, repository } = (await send('post.md', ...args)).payload;
      return [discussion.id, discussion.number, repository.id];
    };
    const first = await idsOf('One');
    const same = async (...args) => (await idsOf(...args)).map((id, index) => id === first[index]);
    assert.deepEqual(await same('One'), [true, true, true]);
    assert.deepEqual(await same('Two'), [false, false, true]);
    assert.deepEqual(await same('One', '--repository', 'acme/other'), [false, false, false]);
  });

  sending('nothing is sent for bad input', async ({ run, write, received }) => {
    for (const [file, content, options, wanted, message] of [
      ['a.md', ' \n', [], 1, /is empty/],
      ['a.md', Buffer.from('\ufeffHello', 'utf16le'), [], 1, /UTF-8/],
      ['a', '{"discussion": ', [], 1, /JSON/],
      ['a.json', '{"issue": {}}', [], 1, /--event/],
      ['a.json', '{"zen": ""}', ['--title', 'A'], 2, /--title is for Markdown/],
      ['a.md', 'Hello', ['--event', 'ping'], 2, /--event is for a payload/],
      ['a.md', 'Hello', ['--number', '0'], 2, /--number/],
      ['a.md', 'Hello', ['--repository', 'plane'], 2, /owner\/name/],
    ]) {
      const { status, stderr } = await run('send', ...options, write(file, content));
      assert.equal(status, wanted, stderr);
      assert.match(stderr, message);
    }
    assert.deepEqual(received, []);
  });
});

scenarios('The program file', () => {
  it('is position-independent, with full RELRO', async () => {
    const { stdout } = await runHelper('readelf', ['-Wld', resolve(process.env.RJ_ROUTER)], { LC_ALL: 'C' });
    for (const mark of [/\(FLAGS_1\).* PIE\b/, /^ +GNU_RELRO /m, /\(FLAGS(_1)?\).*[ _]NOW\b/]) assert.match(stdout, mark);
  });
});
