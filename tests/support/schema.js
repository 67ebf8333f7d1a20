// Holds rj-meta blocks to contrib/rj-meta.schema.json.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';
import { blockOf } from './posts.js';

const schema = JSON.parse(readFileSync(new URL('../../contrib/rj-meta.schema.json', import.meta.url), 'utf8'));
export const fitsSchema = new Ajv({ allErrors: true }).compile(schema);

/** The block that ends the text. It must fit the schema, and have no field that the schema leaves out. */
export function strictBlock(body) {
  const meta = blockOf({ body }) ?? assert.fail(`no block ends ${body}`);
  assert.ok(fitsSchema(meta), `${JSON.stringify(fitsSchema.errors)} in ${body}`);
  assert.deepEqual(Object.keys(meta).filter((key) => !schema.properties[key]), []);
  return meta;
}
