import assert from 'node:assert/strict';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';

const labelsOf = ({ stdout }, index = 0) => JSON.parse(stdout).repositories[index].labels;

scenarios('labels', () => {
  scenario('missing labels are shown, and created only on request, once', UNSTARTED, async ({ github, plane, run }) => {
    github.world.addLabel(plane, { name: 'Handoff:Ironclaw', color: '123456' });
    const { stdout } = await run('labels', 'acme/plane');
    assert.match(stdout, /handoff:ironclaw +exists/);
    assert.match(stdout, /handoff:picoclaw +missing +5319e7 +picoclaw has work to do here/);
    assert.equal(plane.labels.length, 1);

    const created = labelsOf(await run('labels', 'acme/plane', '--create', '--json')).filter(({ state }) => state === 'created');
    const look = ({ name, color, description }) => [name, color, description];
    assert.deepEqual(plane.labels.slice(1).map(look), created.map(look));
    assert.equal(plane.labels[0].color, '123456');
    assert.ok(labelsOf(await run('labels', 'acme/plane', '--create', '--json')).every(({ state }) => state === 'exists'));
    assert.equal(github.requestsOf('mutation').length, created.length);
  });

  const paced = { ...UNSTARTED, settings: { github: { pacing: true, mutation_gap: '40ms' } } };
  scenario('creations keep the gap', paced, async ({ github, run }) => {
    await run('labels', 'acme/plane', '--create');
    const times = github.requestsOf('mutation').map(({ time }) => time);
    assert.ok(times.length > 2 && times.slice(1).every((time, index) => time - times[index] >= 30), `${times}`);
  });

  scenario('a failure names its cause, and costs no other repository', UNSTARTED, async ({ github, plane, run }) => {
    plane.installation.permissions.issues = undefined;
    const { status, stderr } = await run('labels', 'acme/absent', 'acme/plane', '--create');
    assert.equal(status, 1);
    assert.match(stderr, /acme\/absent: [^]*acme\/plane: cannot create .*Issues: write/);
    assert.equal(github.requestsOf('mutation').length, 1);
    assert.match((await run('labels', 'other/plane')).stderr, /not among the repositories/);
    assert.equal((await run('labels', 'plane')).status, 2);
  });
});
