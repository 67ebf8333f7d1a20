// Fails on an include that points up, that reaches into the store's SQL, or that closes a circle.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** From the lowest to the highest. A file may include only its own layer and those before it. */
const LAYERS = [
  'base', 'net', 'post', 'event', 'routing', 'config', 'store', 'github', 'engine', 'simulate', 'outbox', 'recovery',
  'api', 'dashboard', 'mcp', 'daemon', 'cli', 'manual',
];
/** These open no socket. */
const OFFLINE = ['post', 'event', 'routing', 'store', 'engine', 'simulate'];
const NETWORKED = ['net', 'github'];
const PRIVATE_TO_STORE = 'store/db/';

const root = process.argv[2] ?? fileURLToPath(new URL('../src', import.meta.url));
const layerOf = (path) => path.split('/')[0];
/** x.c and x.h are one unit. */
const unitOf = (path) => path.replace(/\.[ch]$/, '');
const filesIn = (folder) => readdirSync(join(root, folder)).map((name) => join(folder, name))
  .flatMap((path) => (statSync(join(root, path)).isDirectory() ? filesIn(path) : [path]));

function faultOf(file, header) {
  const [from, to] = [file, header].map(layerOf);
  if (!LAYERS.includes(from) || !LAYERS.includes(to)) return 'is in no known layer';
  if (LAYERS.indexOf(to) > LAYERS.indexOf(from)) return 'points up';
  if (OFFLINE.includes(from) && NETWORKED.includes(to)) return 'gives an offline layer the network';
  return header.startsWith(PRIVATE_TO_STORE) && from !== 'store' ? 'is for the store alone' : undefined;
}

const faults = [];
const uses = new Map();
for (const file of filesIn('').filter((path) => /\.[ch]$/.test(path))) {
  const used = uses.get(unitOf(file)) ?? new Set();
  uses.set(unitOf(file), used);
  for (const [, header] of readFileSync(join(root, file), 'utf8').matchAll(/^#include "(.+\.h)"/gm)) {
    const fault = faultOf(file, header);
    if (fault) faults.push(`${file}: the include of ${header} ${fault}`);
    if (unitOf(header) !== unitOf(file)) used.add(unitOf(header));
  }
}

const finished = new Set();
function findCircles(path) {
  for (const next of uses.get(path.at(-1)) ?? []) {
    if (path.includes(next)) faults.push(`a circle: ${[...path.slice(path.indexOf(next)), next].join(' > ')}`);
    else if (!finished.has(next)) findCircles([...path, next]);
  }
  finished.add(path.at(-1));
}
for (const unit of uses.keys()) if (!finished.has(unit)) findCircles([unit]);

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
