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
    const call = (method, path, bearer, json) => exchange(new URL(path, github.url), {
      method, headers: { 'user-agent': 'test', 'authorization': `Bearer ${bearer}` }, body: json && JSON.stringify(json),
    });
    const graphql = async (query, variables) => (await call('POST', '/graphql', github.auth.mint(plane.installation).token, { query, variables })).json;
    await body({ github, plane, thread, call, graphql });
  });
}

/** With a widened App, issue 2 and pull request 3. `heard()` takes the deliveries so far, and `read()` asks about the repository. */
function checkWide(name, body) {
  check(name, async (given) => {
    const { github, plane, graphql } = given;
    github.widen();
    const person = github.as('octocat');
    const issue = person.createIssue(plane, { title: 'Broken' });
    const pull = person.createPullRequest(plane, { title: 'Mend', body: 'Fixes #2', branch: 'mend' });
    github.webhooks.add({});
    github.webhooks.hold();
    async function read(fields) {
      const { data, errors = [] } = await graphql(`{ repository(owner: "acme", name: "plane") { ${fields} } }`);
      return { ...data.repository, errors: errors.map(({ type }) => type) };
    }
    const mutate = async (field, input) => (await graphql(`mutation { ${field}(input: {${input}}) { clientMutationId } }`)).errors?.[0].type;
    await body({ ...given, person, issue, pull, read, mutate, heard: () => github.webhooks.held.splice(0) });
    assert.deepEqual(github.mistakes, []);
  });
}

const kinds = (deliveries) => deliveries.map(({ kind }) => kind);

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

scenarios("The stand-in's issues and pull requests", () => {
  check('an App hears only what it subscribes to and may read', ({ github, plane }) => {
    github.webhooks.add({});
    github.webhooks.hold();
    const open = (repository) => ['createIssue', 'createPullRequest'].map((action) => github.as('octocat')[action](repository, { title: 'Hi' }));
    open(plane);
    assert.deepEqual(github.webhooks.held, []);
    github.widen();
    delete plane.installation.permissions.pull_requests;
    [plane, github.addRepository('later/plane')].forEach(open);
    assert.deepEqual(kinds(github.webhooks.held), ['issues.opened', 'issues.opened', 'pull_request.opened']);
  });

  checkWide('numbers are one series, and ids collide', async ({ thread, issue, pull, person, read }) => {
    assert.deepEqual([thread, issue, pull].map(({ number, id }) => [number, id]), [[1, 1000], [2, 1000], [3, 1000]]);
    const review = person.review(pull, 'commented', { comments: [{ path: 'a', line: 1, body: 'Hm' }] });
    assert.deepEqual([person.comment(issue, 'Hi').id, review.id, review.comments[0].id], Array(3).fill(2 ** 32 + 1000));
    assert.deepEqual(await read('a: issueOrPullRequest(number: 3) { ... on PullRequest { fullDatabaseId } } b: issue(number: 3) { id }'),
      { a: { fullDatabaseId: '1000' }, b: null, errors: ['NOT_FOUND'] });
    const colliding = new GitHub({ collidingIds: true });
    assert.deepEqual(['DiscussionComment', 'IssueComment'].map((type) => colliding.world.nextId(type)), [1000, 1000]);
  });

  checkWide('a pull request comes as an issue with another id', ({ pull, person, heard }) => {
    person.comment(pull, 'Hi');
    person.setMilestone(pull, 'v1');
    const deliveries = heard();
    assert.deepEqual(kinds(deliveries), ['issue_comment.created', 'issues.milestoned']);
    for (const { payload: { issue, pull_request: absent } } of deliveries) {
      assert.deepEqual([issue.id, issue.node_id, issue.head, absent], [1001, pull.nodeId, undefined, undefined]);
      assert.equal(issue.pull_request.html_url, 'https://github.com/acme/plane/pull/3');
    }
  });

  checkWide('labels at opening and inline comments each get an event', ({ plane, pull, person, heard }) => {
    person.createIssue(plane, { title: 'Hi', labels: ['bug', 'new'] });
    person.review(pull, 'approved', { comments: [1, 2].map((line) => ({ path: 'a', line, body: 'Hm' })) });
    const deliveries = heard();
    assert.deepEqual(kinds(deliveries), ['issues.opened', 'issues.labeled', 'issues.labeled', 'pull_request_review.submitted',
      'pull_request_review_comment.created', 'pull_request_review_comment.created']);
    const [{ issue }, , , { review, pull_request: short }] = deliveries.map(({ payload }) => payload);
    assert.deepEqual([issue.body, issue.labels.length, review.body, 'merged' in short], [null, 2, null, false]);
  });

  checkWide('checks of a fork name no pull request', ({ plane, pull, person, heard }) => {
    const forked = person.createPullRequest(plane, { title: 'Mine', branch: 'mend', fork: true });
    heard();
    for (const [{ head }, numbers] of [[pull, [3]], [forked, []]]) {
      person.check(plane, head.oid, 'test', 'success');
      assert.deepEqual(heard().map(({ event, payload }) => payload[event].pull_requests.map(({ number }) => number)), Array(4).fill(numbers));
    }
    person.status(plane, forked.head.oid, 'deploy', 'success');
    person.deleteFork(plane);
    person.close(forked);
    const [status, closed] = heard();
    assert.deepEqual([status.kind, status.payload.branches, closed.payload.pull_request.head.repo], ['status', [], null]);
  });

  checkWide('the rollup follows re-runs and pushes, and is partial without a permission', async ({ plane, pull, person, read, heard }) => {
    const rollup = async () => {
      const { pullRequest: { statusCheckRollup: found }, errors } = await read(`pullRequest(number: 3) { statusCheckRollup {
        state commit { oid } contexts(first: 9) { nodes {
          ... on CheckRun { name status conclusion detailsUrl startedAt } ... on StatusContext { context state targetUrl } } } } }`);
      return found && [found.state, ...found.contexts.nodes.map((each) => each && (each.name ?? each.context)), ...errors];
    };
    const before = pull.head.oid;
    person.status(plane, before, 'deploy', 'success');
    for (const [conclusion, state] of [['failure', 'FAILURE'], [null, 'PENDING'], ['success', 'SUCCESS']]) {
      person.check(plane, before, 'test', conclusion);
      assert.deepEqual(await rollup(), [state, 'test', 'deploy']);
    }
    assert.equal(heard().at(-1).payload.workflow_run.run_attempt, 2);
    delete plane.installation.permissions.checks;
    assert.deepEqual(await rollup(), ['SUCCESS', null, 'deploy', 'FORBIDDEN']);
    delete plane.installation.permissions.statuses;
    assert.deepEqual(await rollup(), ['SUCCESS', null, null, 'FORBIDDEN', 'FORBIDDEN']);
    const { oid } = person.push(plane, 'mend');
    assert.deepEqual(heard().map(({ kind, payload }) => [kind, payload.before, payload.after]), [['pull_request.synchronize', before, oid]]);
    assert.equal(await rollup(), null);
  });

  checkWide('a merge closes the issues that it names', async ({ pull, person, read, heard }) => {
    person.merge(pull);
    assert.deepEqual(heard().map(({ kind, payload }) => [kind, payload.pull_request?.merged]), [['pull_request.closed', true], ['issues.closed', undefined]]);
    const { issue } = await read(`issue(number: 2) { stateReason open: closedByPullRequestsReferences { totalCount }
      all: closedByPullRequestsReferences(first: 5, includeClosedPrs: true) { nodes { state } } }`);
    assert.deepEqual(issue, { stateReason: 'COMPLETED', open: { totalCount: 0 }, all: { nodes: [{ state: 'MERGED' }] } });
  });

  checkWide('only the timeline tells who changed a title', async ({ github, pull, read, heard }) => {
    github.as('stranger').edit(pull, { base: 'next' });
    assert.deepEqual(Object.keys(heard()[0].payload.changes), ['base']);
    github.as('stranger').label(github.as('stranger').edit(pull, { title: 'Mine' }), 'bug');
    const { pullRequest } = await read(`pullRequest(number: 3) { editor { login } baseRefName
      timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { actor { login } } } } }`);
    assert.deepEqual(pullRequest, { editor: null, baseRefName: 'next', timelineItems: { nodes: [{ actor: { login: 'stranger' } }] } });
  });

  checkWide('answers the fields of threads, comments and reviews', async ({ plane, issue, pull, person, read }) => {
    person.push(plane, 'mend', { files: Array.from({ length: 3000 }, (_, index) => `file-${index}`) });
    for (const each of [issue, pull]) person.close(person.label(person.comment(each, 'Hi').thread, 'bug'));
    person.review(pull, 'changes_requested', { comments: [{ path: 'a', line: 7, body: 'Hm' }] });
    const post = 'id fullDatabaseId url body createdAt lastEditedAt author { login } editor { login }';
    const common = `${post} number title updatedAt locked closed closedAt state repository { id } labels(first: 1) { nodes { name } }
      comments(last: 1) { nodes { ${post} } } timelineItems(last: 5, itemTypes: [LABELED_EVENT, CLOSED_EVENT]) { nodes {
        ... on LabeledEvent { createdAt label { name } actor { login } } ... on ClosedEvent { createdAt actor { login } } } }`;
    const { issues, pullRequests: { nodes: [found] }, ...rest } = await read(`hasIssuesEnabled defaultBranchRef { name }
      issues(first: 5, orderBy: {field: UPDATED_AT, direction: DESC}) { nodes { ${common} } }
      pullRequests(first: 5) { nodes { ${common} merged mergedAt isDraft isCrossRepository headRefName headRefOid changedFiles
        files(last: 1) { nodes { path } } reviews(first: 1) { nodes { ${post} state submittedAt commit { oid }
          comments(first: 1) { nodes { ${post} path line pullRequestReview { id } } } } } } }`);
    assert.deepEqual(rest, { hasIssuesEnabled: true, defaultBranchRef: { name: 'main' }, errors: [] });
    assert.deepEqual([issues.nodes[0].body, issues.nodes[0].timelineItems.nodes.length], ['', 2]);
    assert.deepEqual([found.changedFiles, found.files.nodes, found.reviews.nodes[0].state], [3001, [{ path: 'file-2998' }], 'CHANGES_REQUESTED']);
  });

  checkWide('each write needs the permission of its kind, and echoes', async ({ plane, issue, pull, person, mutate, heard }) => {
    const { permissions } = plane.installation;
    const labelIds = `labelIds: ["${plane.labels[0].nodeId}"]`;
    const shared = (thread, event) => {
      const { nodeId } = person.comment(thread, 'Hi');
      return [
        ['addComment', `subjectId: "${thread.nodeId}", body: "Hi"`, 'issue_comment.created'],
        ['updateIssueComment', `id: "${nodeId}", body: "Ho"`, 'issue_comment.edited'],
        ['deleteIssueComment', `id: "${nodeId}"`, 'issue_comment.deleted'],
        ['addLabelsToLabelable', `labelableId: "${thread.nodeId}", ${labelIds}`, `${event}.labeled`],
        ['removeLabelsFromLabelable', `labelableId: "${thread.nodeId}", ${labelIds}`, `${event}.unlabeled`],
      ];
    };
    const writes = {
      pull_requests: [...shared(pull, 'pull_request'), ['closePullRequest', `pullRequestId: "${pull.nodeId}"`, 'pull_request.closed']],
      issues: [
        ...shared(issue, 'issues'),
        ['closeIssue', `issueId: "${issue.nodeId}", stateReason: NOT_PLANNED`, 'issues.closed'],
        ['reopenIssue', `issueId: "${issue.nodeId}"`, 'issues.reopened'],
        ['updateIssue', `id: "${issue.nodeId}", body: "More"`, 'issues.edited'],
        ['createIssue', `repositoryId: "${plane.nodeId}", title: "Hi", ${labelIds}`, 'issues.opened', 'issues.labeled'],
      ],
    };
    heard();
    for (const [permission, list] of Object.entries(writes)) {
      for (const [field, input, ...echoes] of list) {
        permissions[permission] = 'read';
        assert.equal(await mutate(field, input), 'FORBIDDEN', field);
        permissions[permission] = 'write';
        assert.equal(await mutate(field, input), undefined, field);
        assert.deepEqual(heard().map(({ kind, payload }) => `${kind} ${payload.sender.login}`), echoes.map((kind) => `${kind} rj-router[bot]`));
      }
    }
    delete permissions.issues;
    assert.equal(await mutate('createLabel', `repositoryId: "${plane.nodeId}", name: "new", color: "ffffff"`), undefined);
  });

  checkWide('each read needs the permission of its kind', async ({ plane, read }) => {
    const fields = { issues: 'issue(number: 2) { id }', pull_requests: 'pullRequest(number: 3) { id }', discussions: 'discussionCategories { totalCount }' };
    plane.hasDiscussions = false;
    assert.equal((await read(fields.discussions)).discussionCategories.totalCount, 0);
    for (const [permission, field] of Object.entries(fields)) {
      assert.deepEqual((await read(field)).errors, []);
      delete plane.installation.permissions[permission];
      assert.deepEqual((await read(field)).errors, ['FORBIDDEN']);
    }
  });

  checkWide('faults, limits and renames reach them', async ({ github, plane, issue, pull, person, read, mutate, heard, call }) => {
    const comment = (body = 'Hi') => mutate('addComment', `subjectId: "${issue.nodeId}", body: "${body}"`);
    github.faults.inject('read-lag', { milliseconds: 3_600_000 });
    assert.deepEqual((await read('pullRequest(number: 3) { id }')).errors, ['NOT_FOUND']);
    github.faults.inject('too-quickly');
    assert.deepEqual([await comment(), await comment('x'.repeat(65_537))], ['UNPROCESSABLE', 'UNPROCESSABLE']);
    github.faults.inject('drop-after');
    await assert.rejects(comment());
    assert.equal(issue.comments.length, 1);
    github.world.rename(plane, 'acme/jet');
    person.close(pull);
    const closed = heard().at(-1);
    assert.equal(closed.payload.pull_request.html_url, 'https://github.com/acme/jet/pull/3');
    github.webhooks.release();
    github.webhooks.drop();
    person.reopen(pull);
    assert.equal((await call('GET', '/app/hook/deliveries', jwt(github.privateKey))).json[0].repository_id, plane.id);
  });
});
