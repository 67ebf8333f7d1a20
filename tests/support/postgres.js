// A store in PostgreSQL for one stage: a schema of its own, on the server that $RJ_POSTGRES_URL names.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { promisify } from 'node:util';

export const ENGINE = process.env.RJ_POSTGRES_URL ? 'postgres' : 'sqlite';

export class Database {
  static async create() {
    const schema = `stage_${randomBytes(8).toString('hex')}`;
    await promisify(execFile)('psql', ['-XAtqc', `CREATE SCHEMA ${schema}`, process.env.RJ_POSTGRES_URL]);
    return Object.assign(new Database(), { url: `${process.env.RJ_POSTGRES_URL}?options=-csearch_path%3D${schema}` });
  }
}
