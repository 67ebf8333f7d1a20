// The time of day as routers and PostgreSQL servers see it, which a test can step. clock.c does the work.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export class Clock {
  /** How far it is ahead, in seconds. */
  ahead = 0;
  #folder = mkdtempSync(join(tmpdir(), 'rj-clock-'));
  #file = join(this.#folder, 'offset');

  constructor() {
    const library = join(this.#folder, 'clock.so');
    execFileSync('cc', ['-shared', '-fPIC', '-D_GNU_SOURCE', '-o', library, fileURLToPath(new URL('clock.c', import.meta.url))]);
    writeFileSync(this.#file, Int32Array.of(0));
    // PostgreSQL runs as another user.
    for (const path of [this.#folder, library, this.#file]) chmodSync(path, 0o755);
    /** For the programs that are to go by it. */
    this.env = { LD_PRELOAD: library, RJ_CLOCK_FILE: this.#file, ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ''}:verify_asan_link_order=0` };
  }

  step(seconds) {
    this.ahead += seconds;
    writeFileSync(this.#file, Int32Array.of(this.ahead), { flag: 'r+' });
  }

  close() {
    rmSync(this.#folder, { recursive: true });
  }
}
