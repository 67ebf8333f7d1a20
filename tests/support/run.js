// Runs the named scenario files, or all that suit the engine, in this one process, so that GitHub's schema is built once.
import { readdirSync } from 'node:fs';
import { ENGINE } from './postgres.js';

const SUFFIX = '.test.js';
const LEFT_OUT = {
  sqlite: ['import-store', 'replicas', 'statements'],
  // It starts no router.
  postgres: ['stand-in'],
};

const folder = new URL('../scenarios/', import.meta.url);
const all = readdirSync(folder).filter((file) => file.endsWith(SUFFIX)).map((file) => file.slice(0, -SUFFIX.length));
const named = process.argv.slice(2);
const names = named.length > 0 ? named : all.filter((name) => !LEFT_OUT[ENGINE].includes(name));

for (const name of names) await import(new URL(name + SUFFIX, folder));
