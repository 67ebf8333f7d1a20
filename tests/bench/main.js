// Usage: main.js [--rounds N] [--seconds N] [--text KB] [--width N] [--top-rate N] [--beside NAME=PROGRAM]... [PART...]
// The router beside other receivers, and beside itself. The figures to trust are the ratios.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { Stage } from '../support/stage.js';
import { chain } from './chain.js';
import { router, routerAt } from './contenders.js';
import { growth } from './growth.js';
import { ci, comments, intake } from './intake.js';
import { job, latency } from './job.js';
import { runner } from './runner.js';
import { scale } from './scale.js';
import { bytes, postgres, replicas } from './stores.js';
import { wide } from './wide.js';

const PARTS = { intake, comments, ci, job, chain, latency, runner, scale, growth, replicas, postgres, bytes, wide };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'seconds': { type: 'string', default: '3' },
    'rounds': { type: 'string', default: '3' },
    'text': { type: 'string' },
    'width': { type: 'string', default: '32' },
    'beside': { type: 'string', multiple: true, default: [] },
    'top-rate': { type: 'string', default: '60000' },
  },
});
const [seconds, rounds, width, topRate] = [values.seconds, values.rounds, values.width, values['top-rate']].map(Number);
const others = values.beside.map((text) => {
  const [, name, path] = /^(.+?)=(.+)$/.exec(text) ?? [];
  if (!name) throw new Error(`--beside takes NAME=PROGRAM, not ${text}`);
  return routerAt(path, name);
});
const warmUp = 1;
const options = {
  seconds, warmUp, rounds, width, topRate, deliveries: (warmUp + seconds) * topRate,
  kilobytes: values.text && Number(values.text), routers: [router, ...others],
};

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
