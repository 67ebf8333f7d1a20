// Shows a thread, and what the router decided about it, in a terminal.
import { labelNames } from '../github/index.js';

const bold = (text) => (process.stdout.isTTY && !process.env.NO_COLOR ? `\u001b[1m${text}\u001b[0m` : text);

export function printHeading(text) {
  console.log(`\n${bold(`== ${text}`)}\n`);
}

export function printStep(text) {
  console.log(`  * ${text}`);
}

// GitHub shows no HTML comments, and a block is long: one line stands for it.
function visible(body) {
  const summary = (_, json) => {
    const { message_type: type, from, to } = JSON.parse(json);
    return `(hidden rj-meta block: ${type} from ${from}${to ? ` to ${to}` : ''})`;
  };
  return body.replace(/<!-- rj-meta([^]*?)-->/g, summary).replace(/<!--[^]*?-->\n*/g, '').trim();
}

function printPost({ author, body }, verb) {
  console.log(`\n  ${author.login} ${verb}:`);
  console.log(visible(body).replace(/^/gm, '  | '));
}

export function printThread(thread) {
  console.log(`  ${bold(`${thread.repository.fullName}#${thread.number}: ${thread.title}`)}`);
  console.log(`  Category: ${thread.category.name}`);
  console.log(`  Labels:   ${labelNames(thread).join(', ') || 'none'}`);
  printPost(thread, 'posted');
  for (const comment of thread.comments) printPost(comment, 'replied');
  console.log();
}

export function printDecision({ kind, thread, sender, outcome, reason }) {
  console.log(`  Router: ${kind} in ${thread} by ${sender}: ${bold(outcome)}${reason ? ` (${reason})` : ''}`);
}
