// Usage: main.js [--rounds N] [--seconds N] [--text N] [--top-rate N] [PART...]
// The router beside other receivers, and beside itself. The figures to trust are the ratios.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { Stage } from '../support/stage.js';
import { intake } from './intake.js';
import { job, latency } from './job.js';
import { replicas } from './replicas.js';
import { scale } from './scale.js';
import { wide } from './wide.js';

const PARTS = { intake, job, latency, scale, replicas, wide };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'seconds': { type: 'string', default: '3' },
    'rounds': { type: 'string', default: '3' },
    'text': { type: 'string', default: '1' },
    'top-rate': { type: 'string', default: '60000' },
  },
});
const [seconds, rounds, topRate] = [values.seconds, values.rounds, values['top-rate']].map(Number);
const warmUp = 1;
// The router goes on working for several times as long as the load lasts.
const jobSeconds = Math.ceil(seconds / 2);
const options = { seconds, jobSeconds, warmUp, rounds, topRate, deliveries: (warmUp + seconds) * topRate, post: { size: Number(values.text) } };

const unknown = positionals.find((name) => !PARTS[name]);
if (unknown) throw new Error(`No part is called ${unknown}; there are ${Object.keys(PARTS).join(', ')}`);
if (parseInt(process.versions.node) < 20) throw new Error('Probot 14 needs Node.js 20 or later');

console.log(`${cpus().length} x ${cpus()[0].model}, Node.js ${process.versions.node}; medians of ${rounds} rounds`);
for (const name of positionals.length ? positionals : Object.keys(PARTS)) {
  const stage = await Stage.create();
  try {
    await PARTS[name](stage, options);
  } finally {
    await stage.close();
  }
}
