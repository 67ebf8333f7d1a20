// The rules of conf/housekeeping.conf, and what keeps idle rules from doing harm.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { Clock } from '../support/clock.js';
import { assertRoutes } from '../support/expect.js';
import { commands, post, sql } from '../support/operator.js';
import { ENGINE, Server } from '../support/postgres.js';
import { newReplica } from '../support/replicas.js';
import { gate, isComment, sent } from '../support/replies.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';
import { DEFAULT_ROUTING, Stage } from '../support/stage.js';

const DAY = 86_400;
const SHIPPED = { conf: 'housekeeping.conf' };
const PACED = { github: { pacing: true, mutation_gap: '20ms' } };
const WARN = { name: 'warn', match: { idle_for: '60d' }, labels: ['stale'], reply: 'Idle.' };

const form = (area = 'Docs') => ({ title: 'It breaks', body: `### Area\n\n${area}\n\n### What happened?\n\nIt broke.` });
const OPENERS = {
  discussion: ({ stranger, plane }) => stranger.createDiscussion(plane, form()),
  issue: ({ stranger, plane }) => stranger.createIssue(plane, form()),
  pull: ({ stranger, plane }) => stranger.createPullRequest(plane, { title: 'Mend it', files: ['src/a.c'], fork: true }),
};
const oneOfEachKind = (stage) => Object.values(OPENERS).map((open) => open(stage));
const warnings = (thread) => thread.comments.filter(({ body }) => /^(Nothing has happened|Idle\.)/.test(body)).length;
const standing = (thread) => [thread.closed ? 'closed' : 'open', ...(thread.locked ? ['locked'] : []), ...labelNames(thread), warnings(thread)].join(' ');
const assertAll = (threads, expected) => assert.deepEqual(threads.map(standing), threads.map(() => expected));

/** Waits until every thread that is due has had its turn. */
async function rested(stage) {
  const isResting = () => {
    const due = `SELECT 1 FROM threads WHERE idle_due_at <= ${stage.github.world.now()}`;
    return sql(stage, `${due} UNION ALL SELECT 1 FROM rj_router WHERE idle_scan > 0`).length === 0;
  };
  await stage.router.waitFor(async () => await stage.settled() && isResting() && await stage.settled() && isResting(), 'the idle rules to rest');
}

/** Makes `change()` as if that many days ago. */
function daysAgo({ github: { world } }, days, change) {
  world.clockSkew -= days * DAY * 1000;
  const result = change();
  world.clockSkew += days * DAY * 1000;
  return result;
}

/** `body` gets the stage, with `skip(days)`, which has the router down for that long, and `pass`, which also waits. */
const overTime = (options, body) => async () => {
  const clock = new Clock();
  const server = ENGINE === 'postgres' ? await Server.start({ env: clock.env }) : undefined;
  const stage = await Stage.create({ server, ...options });
  const step = (seconds) => {
    clock.step(seconds);
    stage.github.world.clockSkew = clock.ahead * 1000;
  };
  const skip = async (days, { meanwhile, settles = true } = {}) => {
    if (settles) await stage.settled();
    await stage.router.stop();
    step(60);
    if (meanwhile) stage.withheld(meanwhile);
    step(days * DAY);
    await stage.router.start();
  };
  try {
    stage.github.widen();
    stage.router.env = clock.env;
    await stage.router.start();
    await body({ ...stage, skip, pass: (...args) => skip(...args).then(() => rested(stage)) });
  } finally {
    await stage.close();
    await server?.close();
    clock.close();
  }
};

const widened = (body) => async (stage) => {
  stage.github.widen();
  await stage.router.start();
  await body(stage);
};

scenarios('Idle rules', () => {
  scenario('warn once, close a week later and lock in the end, unless a label exempts', UNSTARTED, overTime(SHIPPED, async (stage) => {
    const { pass, maintainer, stranger, plane } = stage;
    const threads = oneOfEachKind(stage), pinned = oneOfEachKind(stage).map((thread) => maintainer.label(thread, 'pinned'));
    const question = stranger.createDiscussion(plane, { ...form(), category: 'Q&A' });
    stranger.markAnswer(maintainer.comment(question, 'Like this.'));
    await pass(29);
    assertAll([...threads, question], 'open 0');
    await pass(30);
    assertAll(threads, 'open 0');
    assert.deepEqual([standing(question), question.stateReason], ['closed 0', 'resolved']);
    await pass(1);
    assertAll(threads, 'open stale 1');
    await pass(6);
    assertAll(threads, 'open stale 1');
    await pass(1);
    assertAll(threads, 'closed stale 1');
    assert.deepEqual(threads.slice(0, 2).map(({ stateReason }) => stateReason), ['outdated', 'not_planned']);
    await pass(30);
    assertAll(threads, 'closed locked stale 1');
    assertAll([question], 'closed locked 0');
    assertAll(pinned, 'open pinned 0');
    assert.equal(sent(stage.github, 'lockLockable'), 4);
  }));

  const touches = ({ stranger, maintainer, plane }) => [
    ...Object.keys(OPENERS).flatMap((kind) => [
      [kind, (thread) => stranger.comment(thread, 'Still there.')],
      [kind, (thread) => stranger.edit(thread, { title: `${thread.title}!` })],
      [kind, (thread) => stranger.reopen(stranger.close(thread))],
      [kind, (thread) => stranger.editComment(thread.comments[0], `Me too, ${warnings(thread)} times.`)],
      [kind, (thread) => maintainer.unlabel(maintainer.label(thread, 'bug'), 'bug')],
    ]),
    ['discussion', (thread) => stranger.comment(thread, 'Still there.', { replyTo: thread.comments[0] })],
    ['pull', (pull) => stranger.push(plane, pull.branch, { files: ['src/b.c'], fork: true })],
    ['pull', (pull) => maintainer.review(pull, 'approved')],
  ];
  for (const missed of [false, true]) {
    const options = { ...SHIPPED, settings: { limits: { idle_actions_per_hour: 100 } } };
    scenario(`take the warning back after any activity${missed ? ' that was never delivered' : ''}`, UNSTARTED, overTime(options, async (stage) => {
      const threads = touches(stage).map(([kind]) => OPENERS[kind](stage));
      for (const thread of threads) stage.stranger.comment(thread, 'Me too.');
      const touchAll = () => touches(stage).forEach(([, touch], index) => touch(threads[index]));
      for (const round of [1, 2]) {
        await stage.pass(round === 1 ? 60 : 53);
        assertAll(threads, `open stale ${round}`);
        if (!missed) touchAll();
        await stage.pass(8, { meanwhile: missed && touchAll });
        assertAll(threads, `open ${round}`);
      }
    }));
  }

  scenario('notice an undelivered edit anywhere in a long thread', UNSTARTED, overTime(SHIPPED, async (stage) => {
    const { stranger, maintainer } = stage;
    const many = (make) => Array.from({ length: 230 }, (_, i) => make(`Me too, ${i}.`));
    const commented = (thread) => many((body) => stranger.comment(thread, body));
    const replied = (thread) => {
      const parents = [stranger.comment(thread, 'First.'), stranger.comment(thread, 'Second.')];
      return parents.map((replyTo) => many((body) => stranger.comment(thread, body, { replyTo })))[0];
    };
    const inline = (pull) => maintainer.review(pull, 'commented', { comments: many((body) => ({ path: 'src/a.c', line: 1, body })) }).comments;
    const reviewed = (pull) => many((body) => maintainer.review(pull, 'commented', { body }));
    const cases = [['discussion', commented], ['issue', commented], ['pull', commented], ['discussion', replied], ['pull', inline], ['pull', reviewed]]
      .flatMap(([kind, fill]) => [0, 150, undefined].map((edited) => ({ thread: OPENERS[kind](stage), fill, edited })));
    await stage.settled();
    for (const each of cases) stage.withheld(() => each.post = each.fill(each.thread)[each.edited]);
    await stage.pass(61);
    assertAll(cases.map(({ thread }) => thread), 'open stale 1');
    await stage.skip(1);
    for (const { post: edited } of cases) if (edited) stranger.rewrite(edited, 'It still breaks.');
    await stage.pass(7);
    assert.deepEqual(cases.map(({ thread }) => standing(thread)), cases.map(({ post: edited }) => (edited ? 'open 1' : 'closed stale 1')));
  }));

  scenario('close a week after a person has set the label, unless a comment or a deletion was missed', UNSTARTED, overTime(SHIPPED, async (stage) => {
    const { maintainer } = stage;
    const [threads, spoken, gone] = [oneOfEachKind(stage), oneOfEachKind(stage), oneOfEachKind(stage).slice(0, 2)];
    for (const thread of [...threads, ...spoken, ...gone]) maintainer.label(thread, 'stale');
    await stage.settled();
    maintainer.deleteIssue(gone[1]);
    const meanwhile = () => {
      maintainer.deleteDiscussion(gone[0]);
      for (const thread of spoken) stage.stranger.comment(thread, 'Still there.');
    };
    await stage.pass(8, { meanwhile });
    assertAll(spoken, 'open 0');
    assertAll(threads, 'closed stale 0');
    assert.deepEqual(sql(stage, "SELECT kind, state, cause FROM outbox WHERE state NOT IN ('done', 'dropped')"), []);
  }));

  scenario('follow a thread whose reopening was missed after a rule had closed it', UNSTARTED, overTime(SHIPPED, async (stage) => {
    const { maintainer, pass } = stage;
    const [idle, commanded] = [oneOfEachKind(stage), oneOfEachKind(stage)];
    for (const thread of [...idle, ...commanded]) maintainer.comment(thread, '/close');
    await stage.settled();
    await pass(1, { meanwhile: () => [...idle, ...commanded].forEach((thread) => maintainer.reopen(thread)) });
    for (const thread of commanded) maintainer.comment(thread, '/close');
    await pass(30);
    assertAll(commanded, 'closed locked 0');
    await pass(30);
    assertAll(idle, 'open stale 1');
  }));

  scenario('follow a second /reopen after GitHub has refused the first', UNSTARTED, overTime(SHIPPED, async (stage) => {
    const issue = stage.maintainer.close(OPENERS.issue(stage));
    await stage.settled();
    const refusal = stage.github.faults.inject('refuse-mutation', { mutation: 'reopenIssue', type: 'UNPROCESSABLE', message: 'No.', times: Infinity });
    stage.maintainer.comment(issue, '/reopen');
    await stage.router.waitFor(() => sql(stage, "SELECT 1 FROM outbox WHERE kind = 'reopen' AND state = 'parked'").length);
    refusal.remove();
    stage.maintainer.comment(issue, '/reopen');
    await stage.settled();
    assertAll([issue], 'open 0');
  }));

  scenario('drop a close that is still queued when someone speaks', UNSTARTED, overTime(SHIPPED, async (stage) => {
    const { github, stranger, plane, router, pass } = stage;
    const issue = stranger.createIssue(plane, form());
    await pass(60);
    const queued = async () => (await stage.admin('/api/v1/outbox')).json.effects.filter(({ kind, state }) => kind === 'close' && state !== 'dropped');
    const failing = github.faults.inject('secondary-limit', { when: ({ kind }) => kind === 'mutation', seconds: 3600 });
    await stage.skip(7);
    await router.waitFor(async () => failing.hits && (await queued()).some(({ state }) => state !== 'sending'));
    stranger.comment(issue, 'Still there.');
    await router.waitFor(async () => (await queued()).length === 0);
    await pass(1, { settles: false });
    assertAll([issue], 'open 1');
    await pass(60);
    assertAll([issue], 'open stale 2');
    await pass(7);
    assertAll([issue], 'closed stale 2');
  }));

  const CLOSE = { name: 'close', match: { idle_for: '7d' }, close: true };
  /** Lets a week pass while GitHub fails each write. Resolves, once that many closes wait, to the fault. */
  async function queueCloses({ github, router, skip, admin, settled }, count) {
    await settled();
    const fault = github.faults.inject('error-before', { when: ({ kind }) => kind === 'mutation', times: Infinity });
    await skip(7);
    await router.waitFor(async () => (await admin('/api/v1/outbox')).json.effects.filter(({ kind }) => kind === 'close').length === count);
    return fault;
  }

  scenario('read a thread again if its close has waited through downtime', UNSTARTED, overTime(SHIPPED, async (stage) => {
    const [spoken, silent] = [oneOfEachKind(stage), oneOfEachKind(stage)];
    await stage.pass(60);
    const fault = await queueCloses(stage, 6);
    const meanwhile = () => {
      fault.remove();
      for (const thread of spoken) stage.stranger.comment(thread, 'Do not close this.');
    };
    await stage.pass(0, { settles: false, meanwhile });
    assertAll(spoken, 'open 1');
    assertAll(silent, 'closed stale 1');
  }));

  const closing = { settings: { rules: [...DEFAULT_ROUTING.rules, CLOSE] } };
  scenario('send no queued close once work is offered again', UNSTARTED, overTime(closing, async (stage) => {
    const thread = await post(stage, 'A key');
    stage.maintainer.comment(thread, '/rj resolve');
    const fault = await queueCloses(stage, 1);
    const [{ id }] = (await stage.admin('/api/v1/handoffs')).json.handoffs;
    await commands(stage).text('handoffs', 'offer', id);
    fault.remove();
    await rested(stage);
    assert.deepEqual([thread.closed, labelNames(thread).includes('state:open')], [false, true]);
  }));

  scenario('send no queued close once its rule is a shadow', UNSTARTED, overTime(closing, async (stage) => {
    const thread = OPENERS.discussion(stage);
    const fault = await queueCloses(stage, 1);
    const reload = async (rule) => {
      const since = stage.router.lines.length;
      stage.configure({ settings: { rules: [rule] } });
      stage.router.signal('SIGHUP');
      await stage.router.waitFor(() => stage.router.lines.slice(since).some((line) => /reloaded/.test(line)));
    };
    await reload({ ...CLOSE, shadow: true });
    await stage.router.waitFor(() => sql(stage, "SELECT 1 FROM outbox WHERE kind = 'close' AND state = 'dropped'").length);
    fault.remove();
    await rested(stage);
    assert.equal(thread.closed, false);
    await reload(CLOSE);
    await stage.router.waitFor(() => thread.closed);
  }));

  scenario('count the week from when the warning stands, and close nothing without it', UNSTARTED, overTime(SHIPPED, async (stage) => {
    const { github, router, maintainer, pass } = stage;
    const [issue, locked] = [OPENERS.issue(stage), maintainer.lock(OPENERS.issue(stage))];
    const fault = github.faults.inject('refuse-mutation', { mutation: 'addComment', type: 'UNPROCESSABLE', message: 'No.', times: Infinity });
    await pass(60);
    await pass(8);
    assertAll([issue], 'open stale 0');
    await pass(5);
    fault.remove();
    await commands(stage).text('outbox', 'retry', '--parked');
    await router.waitFor(() => warnings(issue));
    await pass(6);
    assertAll([issue], 'open stale 1');
    await pass(1);
    assertAll([issue], 'closed stale 1');
    assertAll([locked], 'open locked stale 0');
  }));

  scenario('take a missed edit of the warning for activity', UNSTARTED, overTime(SHIPPED, async (stage) => {
    const threads = oneOfEachKind(stage);
    await stage.pass(60);
    await stage.skip(1);
    for (const { comments } of threads) stage.maintainer.rewrite(comments[0], 'Nothing has happened, but this stays.');
    await stage.pass(8);
    assertAll(threads, 'open 1');
  }));

  scenario("take a person's label off after a missed edit or push", UNSTARTED, overTime(SHIPPED, async (stage) => {
    const { stranger, plane } = stage;
    const threads = oneOfEachKind(stage).map((thread) => stage.maintainer.label(thread, 'stale'));
    const meanwhile = () => {
      stranger.edit(threads[0], { title: 'It still breaks' });
      stranger.edit(threads[1], form('Build'));
      stranger.push(plane, threads[2].branch, { files: ['src/b.c'], fork: true });
    };
    await stage.pass(8, { meanwhile });
    assertAll(threads, 'open 0');
  }));

  scenario('take the warning back after a push, however often it has come', UNSTARTED, overTime({ ...SHIPPED, settings: { limits: { rounds_per_thread: 1 } } }, async (stage) => {
    const pull = OPENERS.pull(stage);
    for (const round of [1, 2]) {
      await stage.pass(60);
      stage.stranger.push(stage.plane, pull.branch, { files: ['src/b.c'], fork: true });
      await stage.settled();
      assertAll([pull], `open ${round}`);
    }
  }));

  scenario('keep their warning and their clock through a backfill', UNSTARTED, overTime(SHIPPED, async (stage) => {
    const threads = oneOfEachKind(stage);
    await stage.pass(60);
    await stage.pass(2);
    await commands(stage).json('backfill', 'acme/plane', '--since', '7d', '--apply');
    await stage.settled();
    assertAll(threads, 'open stale 1');
    await stage.pass(5);
    assertAll(threads, 'closed stale 1');
  }));

  scenario('that are shadows stay in a backtest after they have matched', { settings: { rules: [{ ...WARN, shadow: true }] } }, async (stage) => {
    daysAgo(stage, 61, () => OPENERS.discussion(stage));
    await stage.router.waitFor(() => stage.router.decisions().some(({ shadow_rules: names }) => names));
    const { idle, totals } = JSON.parse((await stage.run('backtest', stage.configFile, '--json')).stdout);
    assert.deepEqual([idle.matched_threads, idle.acted_on_threads, totals.find(({ name }) => name === WARN.name).current], [1, 0, 1]);
  });

  const rules = [
    { name: 'call', match: { title: 'root' }, escalate: true }, ...DEFAULT_ROUTING.rules, CLOSE,
  ];
  scenario('close no thread whose handoff is unfinished or escalated', UNSTARTED, overTime({ settings: { rules } }, async (stage) => {
    const threads = [await post(stage, 'A key'), await post(stage, 'The root key')];
    const other = OPENERS.discussion(stage);
    const stateOf = (thread) => [thread.closed, labelNames(thread).find((name) => name.startsWith('state:'))];
    await stage.pass(100);
    assert.deepEqual([other, ...threads].map(stateOf), [[true, undefined], [false, 'state:open'], [false, 'state:escalated']]);
    for (const thread of threads) stage.maintainer.comment(thread, '/rj resolve');
    await stage.pass(7);
    assert.deepEqual(threads.map(stateOf), threads.map(() => [true, 'state:resolved']));
  }));

  scenario('fire once on two replicas', { engine: 'postgres', settings: { rules: [WARN] } }, async (stage) => {
    const other = await newReplica(stage);
    await other.start();
    try {
      const threads = [];
      for (const { webhookOrigin } of [stage.router, other, stage.router, other]) {
        const payload = stage.withheld(() => threads.push(daysAgo(stage, 61, () => stage.stranger.createDiscussion(stage.plane, form()))));
        await stage.deliver({ payload, url: `${webhookOrigin}/webhook` });
      }
      await stage.router.waitFor(() => threads.every(warnings));
      await stage.router.restart();
      await rested(stage);
      assertAll(threads, 'open stale 1');
      assert.equal(stage.github.requests.filter(({ operation }) => operation === 'IdleDiscussion').length, threads.length);
    } finally {
      await other.stop();
    }
  });

  scenario('go on with a backlog hour by hour', UNSTARTED, overTime({ settings: { rules: [WARN], limits: { idle_actions_per_hour: 3 } } }, async (stage) => {
    const ages = [103, 108, 101, 106, 104, 107, 102, 105];
    const threads = ages.map((age) => daysAgo(stage, age, () => OPENERS.discussion(stage)));
    await stage.router.waitFor(() => threads.filter(warnings).length === 3);
    await stage.settled();
    const first = threads.map(warnings);
    await stage.skip(1 / 24);
    for (const warned of [6, 8]) {
      await stage.router.waitFor(() => threads.filter(warnings).length >= warned);
      await stage.skip(1 / 48);
      await stage.settled();
      assert.equal(threads.filter(warnings).length, warned);
      const waiting = ages.filter((_, index) => !first[index]).sort().reverse();
      assert.deepEqual(ages.filter((_, index) => !warnings(threads[index])).sort().reverse(), waiting.slice(warned - 3));
      await stage.skip(1 / 48);
    }
  }));

  scenario('work a backlog off at the limit, oldest first, and hold up no finding', { settings: PACED }, async (stage) => {
    const { github, router, stranger, plane } = stage;
    const ages = Array.from({ length: 40 }, (_, index) => 100 + (index * 7) % 40);
    const threads = [];
    stage.withheld(() => ages.forEach((age) => threads.push(daysAgo(stage, age, () => stranger.createDiscussion(plane, form())))));
    await commands(stage).json('backfill', 'acme/plane', '--since', '200d', '--apply');
    const firstWarning = gate(github, isComment);
    stage.configure({ settings: { ...PACED, rules: [...DEFAULT_ROUTING.rules, WARN], limits: { idle_actions_per_hour: 12 } } });
    router.signal('SIGHUP');
    await router.waitFor(firstWarning.reached);
    const answered = assertRoutes(stage);
    await router.waitFor(async () => (await stage.admin('/api/v1/handoffs')).json.handoffs.length);
    firstWarning.open();
    await answered;
    await router.waitFor(() => threads.filter(warnings).length >= 12);
    await router.restart();
    await assertRoutes(stage);
    assert.deepEqual(threads.map(warnings), ages.map((age) => Number(age >= 128)));
    const [answer] = plane.discussions[threads.length].comments;
    assert.ok(threads.filter(warnings).some(({ comments }) => comments[0].id > answer.id), 'the finding waited for the whole backlog');
  });
});

scenarios('The chores', () => {
  const options = { ...SHIPPED, start: false };

  scenario('a backfill closes no old post that lacks the form', options, widened(async (stage) => {
    const threads = [];
    const ask = () => stage.stranger.createDiscussion(stage.plane, { title: 'Help', body: 'It broke.' });
    stage.withheld(() => [8, 6].forEach((age) => threads.push(daysAgo(stage, age, ask))));
    await commands(stage).json('backfill', 'acme/plane', '--since', '30d', '--apply');
    await stage.settled();
    assert.deepEqual(threads.map(({ closed, comments }) => [closed, comments.length]), [[false, 0], [true, 1]]);
  }));

  scenario('a form is labelled, and a post without one closed unless a bot or a member made it', options, widened(async (stage) => {
    const { github, stranger, plane, maintainer } = stage;
    for (const name of ['area:docs', 'area:build']) maintainer.createLabel(plane, { name });
    plane.associations.colleague = 'MEMBER';
    const both = (author, fields) => [author.createDiscussion(plane, fields), author.createIssue(plane, fields)];
    const freehand = { title: 'Help', body: 'It broke.' };
    const formed = both(stranger, form('Docs, Build, Unheard of'));
    const unformed = [...both(stranger, freehand), stranger.createIssue(plane, { title: 'No words' })];
    const excused = ['colleague', 'tool[bot]'].flatMap((login) => both(github.as(login), freehand));
    await stage.settled();
    assertAll(formed, 'open area:build area:docs 0');
    assertAll(unformed, 'closed 0');
    for (const { comments } of unformed) assert.match(comments[0].body, /^@stranger, please open this again/);
    assertAll(excused, 'open 0');
    assert.equal(sent(github, 'createLabel'), 0);
  }));

  const rules = [
    { name: 'made', match: { senders: 'anyone' }, labels: ['a{{form.Area}}', 'state:{{form.Area}}', 'handoff:{{form.Area}}'] },
    { name: 'work', match: { label_added: 'agent-work', type: 'plain' }, handoff: 'ironclaw' },
  ];
  scenario("a stranger's answer makes no label, and sets none that steers work", { settings: { rules } }, async (stage) => {
    const { stranger, maintainer, plane } = stage;
    const labels = ['agent-work', 'agent:ironclaw', 'api', 'handoff:gone', 'handoff:ironclaw', 'state:resolved'];
    for (const name of labels) maintainer.createLabel(plane, { name });
    const threads = ['pi', 'gent-Work', 'gent:ironclaw', 'ironclaw', 'resolved', 'nything', 'gone'].map((area) => stranger.createDiscussion(plane, form(area)));
    await stage.settled();
    assert.deepEqual(threads.map(labelNames), [['api'], [], [], [], [], [], []]);
    assert.deepEqual(labelNames(plane), labels);
  });

  scenario('a triager is heard each time, and only trusted people close and reopen', options, widened(async (stage) => {
    const { stranger, settled } = stage, triager = stage.github.as('a-triager');
    const threads = oneOfEachKind(stage);
    const each = async (change) => {
      // GitHub's times are whole seconds, and tell one labelling from the next.
      stage.github.world.clockSkew += 1000;
      threads.forEach(change);
      await settled();
    };
    for (let round = 0; round < 2; round++) {
      await each((thread) => triager.label(thread, 'needs-reproduction'));
      await each((thread) => triager.unlabel(thread, 'needs-reproduction'));
    }
    assert.deepEqual(threads.map(({ comments }) => comments.filter(({ body }) => body.startsWith('@stranger, please add')).length), [2, 2, 2]);
    await each((thread) => [stranger.comment(thread, '/close'), triager.comment(thread, '```\n/close\n```')]);
    assertAll(threads, 'open 0');
    for (const [command, expected] of [['/close', 'closed 0'], ['/reopen', 'open 0'], ['Done.\n/close', 'closed 0']]) {
      await each((thread) => triager.comment(thread, command));
      assertAll(threads, expected);
    }
    assert.equal(sent(stage.github, 'addReaction'), 9);
  }));

  scenario('a first pull request is welcomed, and each is labelled by its paths', options, widened(async ({ github, stranger, plane, settled }) => {
    plane.associations.newcomer = 'FIRST_TIME_CONTRIBUTOR';
    const first = github.as('newcomer').createPullRequest(plane, { title: 'Spelling', files: ['docs/a/b.md', '.github/ci.yml'], fork: true });
    const other = stranger.createPullRequest(plane, { title: 'Mend it', files: ['src/a.c'], fork: true });
    await settled();
    assert.deepEqual([first, other].map(labelNames), [['ci', 'documentation'], []]);
    stranger.push(plane, other.branch, { files: ['README.md'], fork: true });
    await settled();
    assert.deepEqual(labelNames(other), ['documentation']);
    assert.deepEqual([first, other].map(({ comments }) => comments.map(({ body }) => body.split(',', 2).join())), [['Welcome, @newcomer'], []]);
  }));
});
