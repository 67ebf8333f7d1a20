// Runs the named scenario files, or all, in this one process, so that GitHub's schema is built once.
import { readdirSync } from 'node:fs';

const SUFFIX = '.test.js';
const folder = new URL('../scenarios/', import.meta.url);
const named = process.argv.slice(2).map((name) => name + SUFFIX);
const files = named.length > 0 ? named : readdirSync(folder).filter((file) => file.endsWith(SUFFIX));

for (const file of files) await import(new URL(file, folder));
