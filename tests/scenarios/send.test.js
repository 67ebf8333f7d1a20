import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { stringify } from '../github/json.js';
import { assertHandedOff } from '../support/expect.js';
import { AGENT_LOGIN, finding } from '../support/posts.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';
import { MAINTAINER } from '../support/stage.js';

/** A scenario whose configuration names a listener that only records. send() resolves to what it was sent. */
function sending(name, body) {
  scenario(name, UNSTARTED, async (stage) => {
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
      ['a.json', '{"release": {}}', [], 1, /--event/],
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

  scenario('makes a discussion of Markdown, for the listener in the file', UNSTARTED, async ({ write, run, router, configure }) => {
    await router.start({ args: ['--dry-run'] });
    configure({ settings: { webhook: { listen: new URL(router.webhookOrigin).host } } });
    const options = ['--repository', 'acme/hangar', '--author', AGENT_LOGIN, '--category', 'Findings', '--number', '7', '--title', 'A key'];
    const { status, stderr } = await run('send', ...options, write('post.md', finding({ text: 'Café' }).body));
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
