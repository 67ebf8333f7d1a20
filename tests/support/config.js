// Writes configuration files from JavaScript values.
import { readFileSync } from 'node:fs';

const isGroup = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

function formatValue(value) {
  if (isGroup(value)) return `{ ${formatSettings(value, ' ')} }`;
  if (!Array.isArray(value)) return JSON.stringify(value);
  const items = value.map(formatValue);
  return value.some(isGroup) ? `(\n  ${items.join(',\n  ')}\n)` : `[${items.join(', ')}]`;
}

/** libconfig text. A setting whose value is undefined is left out. */
export function formatSettings(settings, separator = '\n') {
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name} = ${formatValue(value)};`)
    .join(separator);
}

/** Groups are merged; any other value replaces the one before it. */
export function merge(base, overrides) {
  const merged = Object.entries(overrides).map(([name, value]) => (
    [name, isGroup(value) && isGroup(base[name]) ? merge(base[name], value) : value]
  ));
  return { ...base, ...Object.fromEntries(merged) };
}

const TOKEN = /"(?:\\.|[^"\\])*"|(?:#|\/\/).*|\/\*[^]*?\*\/|[\w-]+|[^]/g;
const NESTING = { '{': 1, '(': 1, '[': 1, '}': -1, ')': -1, ']': -1 };

function withoutSettings(text, names) {
  let depth = 0;
  let skipping = false;
  return text.replace(TOKEN, (token) => {
    skipping ||= depth === 0 && names.includes(token);
    depth += NESTING[token] ?? 0;
    const kept = skipping ? '' : token;
    if (depth === 0 && token === ';') skipping = false;
    return kept;
  });
}

/** The text of conf/NAME, with these top-level settings in place of its own. */
export function shippedWith(name, settings) {
  const text = readFileSync(new URL(`../../conf/${name}`, import.meta.url), 'utf8');
  return `${withoutSettings(text, Object.keys(settings))}\n${formatSettings(settings)}`;
}
