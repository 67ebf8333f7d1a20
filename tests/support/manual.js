// Runs the commands of a page in docs/, and holds their output against what the page shows.
//
// A ```sh block must succeed, or fail if it ends in "# fails". Each line of a ```text block right after it must be in
// the output, in that order. The width of spaces does not count, and "..." stands for lines left out.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { refuseSanitizerReport } from './program.js';
import { PATIENCE } from './wait.js';

const EXAMPLE = /^```sh\n([^]*?)^```\n(?:\n```text\n([^]*?)^```$)?/gm;
const squeeze = (text) => text.replace(/ +/g, ' ').trim();

export const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

export const readPage = (page) => readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8');

/** The text under a "## " heading. */
export function section(page, heading) {
  const sections = readPage(page).split(/^## /m);
  return sections.find((text) => text.startsWith(`${heading}\n`)) ?? assert.fail(`${page} has no section "${heading}"`);
}

function shell(script, cwd) {
  const env = { ...process.env, no_proxy: '*', PATH: `${dirname(resolve(process.env.RJ_ROUTER))}:${process.env.PATH}` };
  delete env.RJ_ROUTER_CONFIG;
  return new Promise((done) => {
    execFile('sh', ['-ec', script], { cwd, env, timeout: PATIENCE }, (error, stdout, stderr) => done({ status: error ? error.code : 0, stdout, stderr }));
  });
}

/** Runs each example of the Markdown in the folder. */
export async function runExamples(markdown, folder) {
  const examples = [...markdown.matchAll(EXAMPLE)];
  assert.ok(examples.length > 0, 'there is no example to run');
  for (const [, script, shown = ''] of examples) {
    const { status, stdout, stderr } = await shell(script, folder);
    refuseSanitizerReport(stderr);
    assert.equal(status, script.endsWith('# fails\n') ? 1 : 0, `${script}${stdout}${stderr}`);
    let rest = squeeze(stdout);
    for (const line of shown.split('\n').map(squeeze).filter((text) => text !== '...')) {
      assert.ok(rest.includes(line), `${script}does not print "${line}" where the page has it:\n${stdout}`);
      rest = rest.slice(rest.indexOf(line) + line.length);
    }
  }
}
