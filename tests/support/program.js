// The program under test, as a child process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { PATIENCE } from './wait.js';

const SANITIZER_REPORT = /(ERROR|WARNING): \w+Sanitizer|runtime error:/;

const running = new Set();
process.on('exit', () => running.forEach((child) => child.kill('SIGKILL')));

export function spawnProgram(args, { env, files, ...options } = {}) {
  if (!process.env.RJ_ROUTER) throw new Error('RJ_ROUTER must be the path of the rj-router to run');
  const environment = { ...process.env, no_proxy: '*', ...env };
  const [program, ...rest] = [...(files ? ['prlimit', `--nofile=${files}`] : []), resolve(process.env.RJ_ROUTER), ...args];
  const child = spawn(program, rest, { env: environment, ...options });
  running.add(child.on('exit', () => running.delete(child)));
  return child;
}

/** A sanitizer exits with the same status as a refusal does, so only its report tells them apart. */
export function refuseSanitizerReport(stderr) {
  if (SANITIZER_REPORT.test(stderr)) throw new Error(`A sanitizer found a fault:\n${stderr}`);
}

/** Runs a command to its end. Resolves to {status, stdout, stderr}; a crash or a hang rejects. */
export async function runProgram(args, { input, ...options } = {}) {
  const child = spawnProgram(args, { timeout: PATIENCE, killSignal: 'SIGKILL', ...options });
  child.stdin.end(input);
  const [stdout, stderr, [status, signal]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  refuseSanitizerReport(stderr);
  if (signal) throw new Error(`rj-router ${args.join(' ')} ended by ${signal}:\n${stderr}`);
  return { status, stdout, stderr };
}
