// The machine's clock is stepped, or PostgreSQL's where that keeps the time.
import assert from 'node:assert/strict';
import { Clock } from '../support/clock.js';
import { assertHandedOff } from '../support/expect.js';
import { commands, post } from '../support/operator.js';
import { ENGINE, Server } from '../support/postgres.js';
import { finding, responseSaying } from '../support/posts.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';
import { Stage } from '../support/stage.js';
import { sweepOnce, sweptAgain } from '../support/sweeps.js';
import { stateOf } from '../support/team.js';

const [HOUR, DAY] = [3600, 86_400];

const withClock = (settings, body) => async () => {
  const clock = new Clock();
  const server = ENGINE === 'postgres' ? await Server.start({ env: clock.env }) : undefined;
  const stage = await Stage.create({ server, settings });
  try {
    stage.router.env = clock.env;
    await stage.router.start();
    await body(stage, clock);
  } finally {
    await stage.close();
    await server?.close();
    clock.close();
  }
};

const PACED = { github: { pacing: true, mutation_gap: '20ms', comments_per_minute: 2 } };

scenarios('A clock', () => {
  for (const restarts of [false, true]) {
    scenario(`set back an hour holds up no paced write${restarts ? ', across a restart' : ''}`, UNSTARTED, withClock(PACED, async (stage, clock) => {
      await post(stage, 'before');
      if (restarts) await stage.router.stop();
      clock.step(-HOUR);
      if (restarts) await stage.router.start();
      assertHandedOff(await post(stage, 'after'));
      assert.equal(stage.router.logged({ event: 'clock_set_back' }).length, 1);

      // The limit still counts the comments from before the step.
      stage.agent.createDiscussion(stage.plane, finding({ title: 'third' }));
      await stage.router.waitFor(async () => (await stage.admin('/api/v1/outbox?state=paced')).json.effects.length === 1);
    }));
  }

  scenario('that goes a day forward and back again leaves a deadline where it was', UNSTARTED, withClock({}, async (stage, clock) => {
    const minutesLeft = async () => {
      const { handoffs } = await commands(stage).json('handoffs');
      return handoffs.map(({ due_at: due }) => Math.round((Date.parse(due) - Date.now() - clock.ahead * 1000) / 60_000));
    };
    await post(stage, 'before');
    clock.step(DAY);
    await post(stage, 'meanwhile');
    assert.deepEqual(await minutesLeft(), [20, 20]);
    clock.step(-DAY);
    await post(stage, 'after');
    assert.deepEqual(await minutesLeft(), [20, 20, 20]);
  }));

  scenario('set back hides no missed delivery from the sweep', UNSTARTED, withClock({ recovery: { every: '100ms' } }, async (stage, clock) => {
    await post(stage, 'before');
    clock.step(-HOUR);
    const undo = stage.github.webhooks.drop();
    const thread = stage.agent.createDiscussion(stage.plane, finding());
    undo();
    await stage.router.waitFor(() => thread.comments.length > 0);
  }));

  scenario('set back loses no answer that the sweep took for a late echo', UNSTARTED, withClock({ recovery: { every: '1m' } }, async (stage, clock) => {
    const { agent, plane, github, router } = stage;
    github.webhooks.hold(({ payload }) => payload.comment && !github.webhooks.held.length);
    github.webhooks.drop();
    const thread = agent.createDiscussion(plane, finding());
    await sweepOnce(stage);
    await router.waitFor(() => thread.comments.length === 1);
    await stage.settled();
    agent.comment(thread, responseSaying('Done.'));
    await sweepOnce(stage);
    assert.deepEqual(router.decisions({ kind: 'discussion_comment.created' }), []);

    clock.step(-HOUR);
    await github.webhooks.release();
    await sweepOnce(stage);
    await sweepOnce(stage);
    await router.waitFor(() => stateOf(thread) === 'resolved');
  }));

  for (const steps of [[-HOUR, HOUR], [DAY, -2 * DAY]]) {
    scenario(`stepped by ${steps.join(' and ')} s makes the sweep fetch nothing that is stored`, UNSTARTED, withClock({ recovery: { every: '100ms' } }, async (stage, clock) => {
      await post(stage, 'before');
      for (const [index, step] of steps.entries()) {
        clock.step(step);
        await post(stage, `after step ${index}`);
        await sweptAgain(stage);
      }
      assert.equal(stage.github.requestsOf('delivery').length, 0);
    }));
  }
});
