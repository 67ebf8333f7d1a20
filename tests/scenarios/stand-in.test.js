// The other scenarios mean something only while the stand-in refuses what GitHub refuses.
import assert from 'node:assert/strict';
import { generateKeyPairSync, sign as signRsa } from 'node:crypto';
import { it } from 'node:test';
import { exchange } from '../github/http.js';
import { GitHub, labelNames } from '../github/index.js';
import { stringify } from '../github/json.js';
import { sign } from '../github/webhooks.js';
import { scenarios } from '../support/scenario.js';

const COMMENT = 'mutation($id: ID!) { addDiscussionComment(input: {discussionId: $id, body: "Hi"}) { comment { id } } }';

function jwt(key, { ahead = 0 } = {}) {
  const now = Math.floor(Date.now() / 1000) + ahead;
  const signed = [{ alg: 'RS256' }, { iss: '42', iat: now - 60, exp: now + 540 }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${signed}.${signRsa('sha256', Buffer.from(signed), key).toString('base64url')}`;
}

function check(name, body) {
  it(name, async (context) => {
    const github = await GitHub.start();
    context.after(() => github.stop());
    const plane = github.addRepository('acme/plane', { labels: ['bug'] });
    const thread = github.as('octocat').createDiscussion(plane, { title: 'Hello', body: 'World' });
    const { token } = github.auth.mint(plane.installation);
    const call = (method, path, bearer, json) => exchange(new URL(path, github.url), {
      method, headers: { 'user-agent': 'test', 'authorization': `Bearer ${bearer}` }, body: json && JSON.stringify(json),
    });
    const graphql = async (query, variables) => (await call('POST', '/graphql', token, { query, variables })).json;
    await body({ github, plane, thread, token, call, graphql });
  });
}

scenarios('The stand-in GitHub', () => {
  check('signs as GitHub documents', () => {
    assert.equal(sign("It's a Secret to Everybody", 'Hello, World!'),
      'sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17');
  });

  check('mints tokens only for a timely JWT of the App', async ({ github, plane, call }) => {
    const mint = async (bearer) => (await call('POST', `/app/installations/${plane.installation.id}/access_tokens`, bearer)).status;
    assert.equal(await mint(jwt(github.privateKey)), 201);
    assert.equal(await mint(jwt(generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey)), 401);
    assert.equal(await mint(jwt(github.privateKey, { ahead: 90 })), 401);
    plane.installation.suspended = true;
    assert.equal(await mint(jwt(github.privateKey)), 403);
  });

  check('refuses a query that the schema does not allow', async ({ github, graphql }) => {
    assert.equal((await graphql('{ viewer { logon } }')).data, undefined);
    assert.match(github.mistakes[0], /logon/);
  });

  check('fails one alias and runs the next', async ({ plane, thread, graphql }) => {
    plane.installation.permissions.issues = 'read';
    const { data, errors } = await graphql(`mutation($repository: ID!, $id: ID!, $labels: [ID!]) {
      a: createLabel(input: {repositoryId: $repository, name: "new", color: "ffffff"}) { label { id } }
      b: addLabelsToLabelable(input: {labelableId: $id, labelIds: $labels}) { clientMutationId }
    }`, { repository: plane.nodeId, id: thread.nodeId, labels: [plane.labels[0].nodeId] });
    assert.deepEqual(data, { a: null, b: { clientMutationId: null } });
    assert.deepEqual(errors.map(({ type, path }) => [type, ...path]), [['FORBIDDEN', 'a']]);
    assert.deepEqual(labelNames(thread), ['bug']);
  });

  check('pages both ways, a hundred at most', async ({ github, thread, graphql }) => {
    for (const body of 'abcde') github.as('helper[bot]').comment(thread, body);
    const page = (variables) => graphql(`query($id: ID!, $first: Int, $last: Int, $before: String) {
      node(id: $id) { ... on Discussion { comments(first: $first, last: $last, before: $before) {
        nodes { body author { __typename login } } pageInfo { startCursor } } } }
    }`, { id: thread.nodeId, ...variables });
    const { startCursor } = (await page({ last: 2 })).data.node.comments.pageInfo;
    assert.deepEqual((await page({ last: 1, before: startCursor })).data.node.comments.nodes,
      [{ body: 'c', author: { __typename: 'Bot', login: 'helper' } }]);
    assert.equal((await page({ first: 101 })).errors[0].type, 'EXCESSIVE_PAGINATION');
  });

  check("shows a token only its installation's discussions", async ({ github, graphql }) => {
    const foreign = github.as('octocat').createDiscussion(github.addRepository('other/plane'), { title: 'Hello', body: 'Too' });
    assert.equal((await graphql(COMMENT, { id: foreign.nodeId })).errors[0].type, 'NOT_FOUND');
    const { data } = await graphql('{ search(type: DISCUSSION, query: "hello", first: 5) { nodes { ... on Discussion { body } } } }');
    assert.deepEqual(data.search.nodes, [{ body: 'World' }]);
  });

  check('applies a request before or after a fault, as told', async ({ github, thread, graphql }) => {
    for (const [fault, comments] of [['drop-before', 0], ['error-before', 0], ['drop-after', 1], ['error-after', 2]]) {
      github.faults.inject(fault, { when: ({ mutations }) => mutations.includes('addDiscussionComment') });
      await assert.rejects(graphql(COMMENT, { id: thread.nodeId }));
      assert.equal(thread.comments.length, comments, fault);
    }
  });

  check('logs lost deliveries at full size, with exact ids', async ({ github, thread, call }) => {
    github.webhooks.add({});
    github.webhooks.drop();
    for (const body of 'ab') github.as('octocat').comment(thread, body);
    assert.ok(stringify(github.webhooks.deliveries[0].payload).length > 9000);
    const first = await call('GET', '/app/hook/deliveries?per_page=1', jwt(github.privateKey));
    assert.match(first.text, /^\[\{"id":3801234567890123458,/);
    const second = await call('GET', /<(.*)>/.exec(first.headers.link)[1], jwt(github.privateKey));
    assert.match(second.text, /^\[\{"id":3801234567890123457,/);
    assert.equal(second.headers.link, undefined);
  });
});
