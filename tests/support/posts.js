// Posts as agents write them, and the reading of the router's.

/** The account that the agents of conf/agents.conf, and of the scenarios, post from. */
export const AGENT_LOGIN = 'rj-agent-bot[bot]';

/** What the router must redact. It is pieced together, so that no scanner takes this file for a leak. */
export const LEAKED_TOKEN = `ghp_${'a1B2'.repeat(9)}`;

export const block = (meta) => `<!-- rj-meta\n${JSON.stringify({ version: '1', ...meta })}\n-->`;

/** A discussion that hands off one finding: by default, an exposed credential that ironclaw found. */
export function finding({ title = 'Deploy key committed to the gateway', text, ...meta } = {}) {
  const fields = {
    from: 'ironclaw', message_type: 'handoff', priority: 'high', action_requested: 'scan',
    context: { finding_type: 'credential-exposure', file: 'gateway/deploy.yaml', line: 12 }, ...meta,
  };
  return { title, body: `${text ?? 'A private deploy key is in `gateway/deploy.yaml`.'}\n\n${block(fields)}` };
}

/** The comment with which hexstrike-ai, who gets each finding(), responds. */
export const responseSaying = (words) => `${words}\n\n${block({ from: 'hexstrike-ai', message_type: 'response' })}`;

/** A campaign's report, whose `findings` ([severity, title] pairs) are only in its Markdown. */
export function report({ from, campaign, findings }) {
  const body = [
    `## Campaign: ${campaign}`,
    `**Run**: \`${campaign}-1772400000\` | **Agent**: ${from} | **Duration**: 48s`,
    '',
    `### Findings (${findings.length})`,
    ...findings.map(([severity, title]) => `- **[${severity}]** ${title}`),
    '',
    block({ from, message_type: 'report', campaign_id: campaign, context: { finding_count: findings.length } }),
  ];
  return { title: `Report of ${campaign}`, body: body.join('\n') };
}

/** The body that GitHub makes of a discussion form's answers. */
export function form(answers) {
  return Object.entries(answers).map(([field, answer]) => `### ${field}\n\n${answer || '_No response_'}`).join('\n\n');
}

/** The block that ends a comment, parsed, or null. */
export function blockOf({ body }) {
  const [, json] = /(?:^|\n)<!-- rj-meta\n((?:(?!-->)[^])*)\n-->\s*$/.exec(body) ?? [];
  return json ? JSON.parse(json) : null;
}

/** A report that the shipped rules hand to ironclaw, since hexstrike-ai itself made it. */
export const credentialReport = () => report({
  from: 'hexstrike-ai', campaign: 'hs-cred-exposure', findings: [['critical', 'Cloud key in a build log']],
});

/** A discussion made from a form that conf/forms.conf has a rule for. */
export const formPost = () => ({ title: 'Keep the notes in Discussions', body: form({ Status: 'Accepted' }) });
