import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, statfsSync, truncateSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { scenario, scenarios } from '../support/scenario.js';

const POST = { title: 'Hello', body: 'World' };
const NAMED = { repositories: ['acme/plane'] };
const withAgent = (agent) => ({ agents: [{ name: 'ironclaw', ...agent }], rules: undefined });

/** Resolves to said(check, status), the messages with their fixes as one text, and `failed`, the checks that did. */
async function doctor({ run }) {
  const { status, stdout, stderr } = await run('doctor', '--json');
  assert.equal(stderr, '');
  const { ok, results } = JSON.parse(stdout);
  const failed = [...new Set(results.filter((result) => result.status === 'failed').map(({ check }) => check))];
  assert.deepEqual([status, ok], failed.length > 0 ? [1, false] : [0, true]);
  for (const result of results) assert.equal(Boolean(result.fix), ['failed', 'warning'].includes(result.status));
  const said = (check, wanted) => results.filter((result) => result.check === check && result.status === wanted)
    .map(({ message, fix }) => `${message} => ${fix}`).join('\n');
  return { said, failed, stdout };
}

/** A scenario with the router stopped, and a webhook URL that is only read. */
function stopped(name, settings, body) {
  scenario(name, { start: false, settings, hook: { url: 'http://127.0.0.1/webhook' } }, body);
}

/** After `change`, that check fails, and no other but those in `also`. */
function fails(name, check, expected, change, { settings = {}, also = [] } = {}) {
  stopped(name, settings, async (stage) => {
    await change(stage);
    const { said, failed, stdout } = await doctor(stage);
    assert.deepEqual(failed, [check, ...also], stdout);
    assert.match(said(check, 'failed'), expected);
  });
}

function warns(name, check, expected, change, settings = {}) {
  stopped(name, settings, async (stage) => {
    await change(stage);
    const { said, failed, stdout } = await doctor(stage);
    assert.deepEqual(failed, [], stdout);
    assert.match(said(check, 'warning'), expected);
  });
}

function useToken({ github, write, configure }, login, settings = {}) {
  const token = github.auth.personalToken(login);
  write('github.token', token);
  configure({ settings: { github: { app_id: undefined, private_key_file: undefined, token_file: 'github.token' }, ...settings } });
  return github.auth.tokens.get(token);
}

async function listening(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `127.0.0.1:${server.address().port}`;
}

const asItIs = () => undefined;

scenarios('Doctor', () => {
  scenario('a sound set-up passes beside the running router, and nothing is changed', async (stage) => {
    const { github, plane, stranger, settled, run } = stage;
    stranger.createDiscussion(plane, POST);
    await settled();
    const before = github.requests.length;
    const { said, failed } = await doctor(stage);
    assert.deepEqual(failed, []);
    for (const check of ['config', 'credentials', 'clock', 'installations', 'permissions', 'events', 'webhook', 'deliveries',
      'repositories', 'discussions', 'categories', 'logins', 'store']) assert.notEqual(said(check, 'ok'), '', check);
    const posts = github.requests.slice(before).filter(({ method }) => method !== 'GET');
    assert.deepEqual([...new Set(posts.map(({ kind }) => kind))].sort(), ['query', 'token']);
    assert.match((await run('doctor')).stdout, /^warning +labels +acme\/plane lacks .*\n +fix: run "rj-router labels --create acme\/plane"[^]*^0 failures, 2 warnings$/m);
  });

  const otherKey = () => generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' });
  fails('a key that is none', 'config', /private_key/, ({ write }) => write('app.pem', 'nonsense'));
  fails('another App\'s key', 'credentials', /401.*generate a private key/, ({ write }) => write('app.pem', otherKey()));
  fails('a wrong App id', 'credentials', /401.*App ID/, asItIs, { settings: { github: { app_id: '43' } } });
  fails('GitHub is down', 'credentials', /502.*GitHub's status/, ({ github }) => github.faults.inject('error-before'));
  fails('a clock far off', 'clock', /ahead of GitHub's.*NTP/, ({ github }) => (github.world.clockSkew = -3_600_000));
  warns('a clock a little off', 'clock', /behind/, ({ github }) => (github.world.clockSkew = 90_000));

  fails('no installation', 'installations', /no account.*Install App/, asItIs, { settings: { repositories: ['other/*'] }, also: ['repositories'] });
  fails('a suspension', 'installations', /acme is suspended/, ({ plane }) => (plane.installation.suspended = true), { also: ['repositories'] });
  fails('patterns that reach nothing', 'repositories', /acme\/hidden cannot be read.*\nacme\/x\* reaches no/, ({ github }) => {
    github.addRepository('acme/hidden', { installed: false });
  }, { settings: { repositories: ['acme/plane', 'acme/hidden', 'acme/x*'] } });

  fails('a permission not asked for', 'permissions', /Discussions: write.*set Discussions/, ({ plane }) => (plane.installation.permissions.discussions = 'read'));
  fails('a permission not accepted', 'permissions', /pending request/, ({ github, plane }) => {
    github.auth.app.permissions = { ...plane.installation.permissions };
    plane.installation.permissions.discussions = 'read';
  });
  fails('dispatch without Contents', 'permissions', /^ops\/flows does not grant Contents: write[^\n]*$/, ({ github }) => {
    delete github.addRepository('ops/flows').installation.permissions.contents;
  }, { settings: withAgent({ dispatch: 'ops/flows' }) });
  warns('Contents without dispatch', 'permissions', /no agent has "dispatch"/, asItIs);
  fails('a missing event', 'events', /send discussion_comment.*subscribe/, ({ github }) => (github.auth.app.events = ['discussion']));

  const GREET = { name: 'greet', labels: ['triage'] };
  const CODE = { threads: ['issue', 'pull_request'], rules: [GREET] };
  const CHECKED = { ...CODE, rules: [GREET, { name: 'red', match: { on: 'checks.failed' }, labels: ['red'] }] };

  stopped('an App for discussions is told all that pull requests and checks need, step by step', CHECKED, async (stage) => {
    const { github, plane } = stage;
    const narrow = { permissions: { ...plane.installation.permissions }, events: github.auth.app.events };
    let { said } = await doctor(stage);
    assert.match(said('permissions', 'failed'), /^.*Checks: read => .*set Checks to Read-only; then, as an owner of acme, accept.*\n.*Commit statuses: read.*\n.*Pull requests: write.*Read and write.*$/);
    assert.match(said('events', 'failed'), /send issues or issue_comment or pull_request or .* or check_suite or status => .*subscribe to issues, /);
    assert.match(said('events', 'warning'), /nothing uses.*: discussion, discussion_comment =>/);
    assert.match(said('categories', 'skipped'), /discussions are not among "threads"/);

    github.widen();
    github.auth.app.permissions = { ...plane.installation.permissions };
    Object.assign(plane.installation, narrow);
    ({ said } = await doctor(stage));
    assert.equal(`${said('permissions', 'failed')}${said('events', 'failed')}`.match(/pending request/g).length, 4);

    github.widen();
    assert.deepEqual((await doctor(stage)).failed, []);
  });

  warns('without a rule on checks, CI is not needed', 'events', /nothing uses.*check_run, check_suite, workflow_run, status =>/, ({ github, plane }) => {
    github.widen();
    for (const name of ['checks', 'statuses', 'actions']) delete plane.installation.permissions[name];
  }, CODE);
  const without = (...events) => ({ github }) => {
    github.widen();
    github.auth.app.events = github.auth.app.events.filter((event) => !events.includes(event));
  };
  warns('check_run will do for check_suite', 'events', /: discussion, discussion_comment =>/, without('check_suite'), CHECKED);
  fails('workflow_run alone misses other Apps', 'events', /send check_suite =>/, without('check_suite', 'check_run'), { settings: CHECKED });

  for (const repositories of [['acme/plane'], ['acme/*']]) {
    stopped(`Discussions are not needed unless they are served, in ${repositories}`, { ...CODE, repositories }, async (stage) => {
      stage.github.widen();
      stage.plane.hasDiscussions = false;
      delete stage.plane.installation.permissions.discussions;
      const { said, failed } = await doctor(stage);
      assert.deepEqual([failed, said('discussions', 'warning')], [[], '']);
      assert.match(said('labels', 'warning'), /acme\/plane lacks/);
    });
    const issuesOff = ({ github, plane }) => {
      github.widen();
      plane.hasIssues = false;
    };
    warns(`a kind that is off matters only to the rule that needs it, in ${repositories}`, 'discussions', /^Issues are off .* rule bugs needs them.*switch on Issues$/, issuesOff, {
      ...CODE, repositories, rules: [GREET, { name: 'bugs', match: { kind: 'issue' }, labels: ['bug'] }],
    });
    fails(`no served kind is left in ${repositories}`, 'discussions', /^Issues are off/, issuesOff, { settings: { ...CODE, repositories, threads: ['issue'] } });
  }

  fails('a wrong path', 'webhook', /path \/hook, but.*127.0.0.1\/webhook,/, ({ hook }) => (hook.url = 'https://me:pw@127.0.0.1/hook?key=1'));
  warns('a sub-path', 'webhook', /proxy rewrites/, ({ hook }) => (hook.url = 'https://127.0.0.1/router/webhook/'));
  fails('no secret', 'webhook', /no secret/, ({ hook }) => (hook.secret = undefined));
  fails('no TLS verification', 'webhook', /enable SSL verification/, ({ hook }) => (hook.insecure = true));

  scenario('failed deliveries are told by cause, and only warn once one arrives', async (stage) => {
    const { github, hook, plane, stranger, settled, secret } = stage;
    const post = () => {
      stranger.createDiscussion(plane, POST);
      return settled();
    };
    hook.secret = 'another';
    await post();
    await post();
    const undo = github.webhooks.drop();
    await post();
    undo();
    assert.match((await doctor(stage)).said('deliveries', 'failed'), /^1 of the last 3 .*connect.*DNS.*\n2 of the last 3 .*401.*webhook secret/);
    hook.secret = secret;
    await post();
    const { said, failed } = await doctor(stage);
    assert.deepEqual(failed, []);
    assert.match(said('deliveries', 'warning'), /2 of the last 4 .*later ones arrived/);
  });

  const OFTEN = { recovery: { every: '1m' } };
  const missPost = ({ github, plane, stranger }) => {
    const undo = github.webhooks.drop();
    stranger.createDiscussion(plane, POST);
    undo();
  };
  stopped('deliveries may come by a frequent sweep alone', OFTEN, async (stage) => {
    missPost(stage);
    const { said, failed, stdout } = await doctor(stage);
    assert.deepEqual(failed, [], stdout);
    assert.match(said('deliveries', 'ok'), /cannot reach the webhook, so deliveries come by the sweep/);
  });
  fails('an unreachable webhook and a rare sweep', 'deliveries', /none has arrived.*recovery.every to 1m/, missPost, { settings: { recovery: { every: '61s' } } });

  scenario('a frequent sweep hides neither a webhook that broke nor a wrong secret', { settings: OFTEN }, async (stage) => {
    const { hook, plane, stranger, settled } = stage;
    stranger.createDiscussion(plane, POST);
    await settled();
    missPost(stage);
    assert.match((await doctor(stage)).said('deliveries', 'warning'), /earlier ones arrived, but now they come by the sweep/);
    hook.secret = 'another';
    stranger.createDiscussion(plane, POST);
    await settled();
    assert.match((await doctor(stage)).said('deliveries', 'failed'), /401.*webhook secret/);
  });

  const switchOff = ({ plane }) => (plane.hasDiscussions = false);
  fails('Discussions off', 'discussions', /off in acme\/plane.*Features/, switchOff, { settings: NAMED });
  fails('Discussions off under a wildcard', 'discussions', /all of acme\/\*/, switchOff);
  fails('an archived repository', 'discussions', /archived/, ({ plane }) => (plane.archived = true), { settings: NAMED });
  fails('a missing category', 'categories', /^acme\/plane has no category "Findngs".*conf:\d+; did you mean "Findings"\?$/, asItIs, {
    settings: {
      rules: [
        { name: 'typo', match: { label_contains: 'a' }, category: 'Findngs' },
        { name: 'elsewhere', match: { repository: 'acme/other' }, category: 'Absent' },
      ],
    },
  });
  warns('a category that is only tested for', 'categories', /"Absent".*tests for/, asItIs, {
    rules: [{ name: 'tests', match: { category: 'Absent' }, handoff: 'ironclaw' }],
  });
  fails('labels that cannot be created', 'labels', /may not create them: agent:ironclaw/, ({ plane }) => delete plane.installation.permissions.issues);
  warns('no access to Issues', 'permissions', /no access to Issues/, async ({ run, plane }) => {
    await run('labels', 'acme/plane', '--create');
    delete plane.installation.permissions.issues;
  });

  stopped('Issues may be lowered to read once the labels exist', {}, async (stage) => {
    stage.plane.installation.permissions.issues = 'read';
    assert.deepEqual((await doctor(stage)).failed, ['labels']);
    stage.plane.installation.permissions.issues = 'write';
    await stage.run('labels', 'acme/plane', '--create');
    stage.plane.installation.permissions.issues = 'read';
    const { said, failed } = await doctor(stage);
    assert.deepEqual([failed, said('permissions', 'warning').match(/Issues/)], [[], null]);
  });

  fails('the only maintainer is the router', 'logins', /octocat is also the router/, (stage) => useToken(stage, 'octocat'));
  warns('one maintainer is the router', 'logins', /octocat/, (stage) => useToken(stage, 'octocat', { maintainers: ['octocat', 'hubot'] }));
  fails('a token without scopes', 'permissions', /scope "repo"/, (stage) => (useToken(stage, 'hubot').scopes = ['gist']));
  fails('a revoked token', 'credentials', /new token/, (stage) => (useToken(stage, 'hubot').expiresAt = 0));

  stopped('a personal token skips the App\'s checks, and makes the others', {}, async (stage) => {
    useToken(stage, 'hubot', withAgent({ dispatch: 'acme/plane' })).scopes = ['gist', 'repo'];
    const { said, failed } = await doctor(stage);
    assert.deepEqual(failed, []);
    for (const check of ['installations', 'events', 'webhook', 'deliveries']) assert.match(said(check, 'skipped'), /personal token/);
    assert.match(said('permissions', 'ok'), /scope repo.*\n.*for dispatch/);
    assert.match(said('categories', 'ok'), /acme\/plane/);
    assert.equal(existsSync(join(stage.folder, 'rj-router.db')), false);
  });

  stopped('endpoints get a connection but no byte, and their secrets are not shown', {}, async (stage) => {
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(stage.folder, name));
    execFileSync('openssl', ['req', '-x509', '-newkey', 'ed25519', '-nodes', '-subj', '/CN=x', '-keyout', key, '-out', cert], { stdio: 'pipe' });
    const plain = createServer();
    const heard = once(plain, 'connection').then(([socket]) => socket.toArray());
    const selfSigned = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) });
    const urls = { up: `http://${await listening(plain)}`, unsigned: `https://${await listening(selfSigned)}` };
    const gone = createServer();
    urls.down = `http://${await listening(gone)}`;
    gone.close();
    const agents = Object.entries(urls).map(([name, url]) => ({ name, trigger: `${url.replace('//', '//me:SESAME@')}/SESAME?k=SESAME` }));
    stage.write('push.secret', 'a'.repeat(40));
    agents[2].push = { url: `${urls.down}/SESAME`, secret_file: 'push.secret' };
    stage.configure({ settings: { agents, rules: undefined } });
    const { said, failed, stdout } = await doctor(stage);
    assert.deepEqual(failed, ['endpoints'], stdout);
    assert.match(said('endpoints', 'ok'), /^up's trigger/);
    assert.match(said('endpoints', 'failed'), /^down's push.*start the receiver.*\ndown's trigger.*\nunsigned's.*valid certificate/);
    assert.doesNotMatch(stdout, /SESAME/);
    assert.deepEqual(await heard, []);
  });

  const storeOf = async ({ router, folder }) => {
    await router.start();
    await router.stop();
    return join(folder, 'rj-router.db');
  };
  const inAFile = { store: { url_file: undefined } };
  fails('a store that is none', 'store', /not a database.*backup/, ({ write }) => write('rj-router.db', 'text '.repeat(200)), { settings: inAFile });
  fails('a store that others can read', 'store', /mode 644.*chmod 600/, async (stage) => chmodSync(await storeOf(stage), 0o644), { settings: inAFile });
  fails('a store without a folder', 'config', /store.path: cannot write/, asItIs, { settings: { store: { ...inAFile.store, path: 'absent/db' } } });
  warns('a store that awaits migration', 'store', /older format/, ({ write }) => write('rj-router.db', ''));
  warns('a store larger than the room left', 'store', /MiB free.*store.retention/, async (stage) => {
    const { bavail, bsize } = statfsSync(stage.folder);
    // The file grows by a hole, which takes no space.
    truncateSync(await storeOf(stage), 2 * bavail * bsize);
  }, inAFile);

  stopped('it pages through installations and repositories, up to its bounds', { repositories: ['late/*', 'beyond/app'] }, async (stage) => {
    const { github } = stage;
    for (let i = 0; i < 150; i++) github.world.installation(`early-${i}`);
    for (let i = 0; i < 3001; i++) github.addRepository(`late/r${i}`, { categories: ['Security Advisories'] }).hasDiscussions = i >= 2799;
    for (let i = 0; i < 900; i++) github.world.installation(`more-${i}`);
    github.addRepository('beyond/app');
    const { said, failed } = await doctor(stage);
    assert.deepEqual(failed, []);
    assert.match(said('repositories', 'ok'), /beyond\/app is reached.*\nlate\/\* reaches 3000/);
    assert.match(said('repositories', 'warning'), /only 200 of the 201.*\nonly the first 3000/);
    assert.match(said('installations', 'warning'), /first 1000/);
    assert.equal(github.requestsOf('query').length, 201);
  });

  stopped('eight requests run at once, and a rate limit ends the asking', {}, async (stage) => {
    for (let i = 0; i < 30; i++) stage.github.addRepository(`acme/r${i}`);
    stage.github.faults.inject('secondary-limit', { when: ({ kind }) => kind === 'query', times: Infinity });
    assert.match((await doctor(stage)).said('categories', 'failed'), /rate limited.*again in/);
    const asked = stage.github.requestsOf('query').length;
    assert.ok(asked > 1 && asked <= 8, `${asked}`);
  });
});
