// The API's answers, as far as the pages read them. docs/reference/api.md describes each member.

/**
 * @typedef {{verb: string, agent?: string, by?: string, via: string, time: string}} Order
 * @typedef {{id: string, state: string, reason?: string, note?: string, overdue?: boolean, agent?: string, attempt?: number,
 *   sender?: string, priority?: string, thread: string, title?: string, trusted?: boolean, created_at: string,
 *   due_at?: string, chain?: string, done_when?: string, commit?: string, order?: Order, approved_by?: string,
 *   thread_state?: string, agent_removed?: boolean, finding?: string, finding_count?: number}} Handoff
 * @typedef {{handoff_id: string, from?: string, agent?: string, state: string, attempt?: number,
 *   reason?: string}} Change
 * @typedef {{outcome: string, reason?: string, from?: string, type?: string, rules?: string[],
 *   shadow_rules?: string[], handoffs?: Change[], unrouted?: number, notes?: string[], order?: Order, approved_by?: string,
 *   command?: string}} Decision
 * @typedef {{author?: string, url?: string, title?: string, body?: string, block?: object, trusted: boolean,
 *   own: boolean, review?: string, commit?: string, path?: string, line?: number}} Post
 * @typedef {{kind: string, agent?: string, add?: string[], remove?: string[], text?: string,
 *   notice?: string | {type?: string}}} Intent
 * @typedef {Intent & {id: number, state: string, cause?: string, fix?: string, attempts: number, lane?: string,
 *   thread?: string, event_id?: number, created_at: string, due_at?: string}} Effect
 * @typedef {{id: number, received_at: string, kind: string, source: string, delivery?: string, thread?: string,
 *   sender?: string, label?: string, pruned?: boolean, superseded?: boolean, retitled?: boolean, damaged?: boolean, post?: Post, decision?: Decision,
 *   effects?: Effect[], commit?: string, failed_checks?: string[]}} StoredEvent
 * @typedef {{branch?: string, base_branch?: string, commit: string, checks?: string, draft: boolean, fork: boolean,
 *   merged: boolean, issues: number[], chain?: string}} PullRequest
 * @typedef {{thread: string, url?: string, state?: string, title?: string, title_trusted: boolean,
 *   kind?: string, pull_request?: PullRequest, pull_requests?: {number: number, state: string}[],
 *   events: StoredEvent[], next?: string}} Thread
 */

/**
 * @typedef {{result: string, findings?: string, count: number, why?: string[], criterion?: string,
 *   wanted?: string[], found?: string[]}} Result
 * @typedef {{title?: string, severity?: string, rules?: string[]}} Finding
 * @typedef {{line: number, message: string, warning: boolean}} Problem
 * @typedef {{event: {id?: number, kind?: string, label?: string, repository?: string, category?: string, author?: string,
 *   author_role?: string, author_assumed?: boolean}, public?: Explanation,
 *   idle?: {name: string, place?: string, shadow: boolean, actions: string[], at?: string, after?: string, result?: Result}[],
 *   trust?: {trusted: boolean, text_trusted: boolean, reason?: string},
 *   block?: {type?: string, to?: string, fault?: string, remark?: string}, findings?: Finding[],
 *   rules?: {name: string, place?: string, results: Result[]}[], decision: Decision, effects?: Intent[],
 *   opened?: {agent: string, done_when: string, instructions?: string}[],
 *   recorded?: Decision, as_recorded?: boolean, caveats?: string[], problems?: Problem[]}} Explanation
 * @typedef {{name: string, place?: string, priority: number, shadow: boolean, hits: number,
 *   last_hit_at?: string}} Rule
 * @typedef {{rules: Rule[], text: string, config_version: string}} Rules
 */

/**
 * @typedef {{name?: string, queued: number, open: number, acknowledged: number, overdue: number,
 *   escalated: number, inbox: number, capacity?: number, removed?: boolean}} Workload
 * @typedef {{kind: string, count: number, message: string}} Attention
 * @typedef {{name: string, throttled: boolean, resumes_at?: string, cause?: string}} Lane
 * @typedef {{attention: Attention[], agents: Workload[], lanes?: Lane[], version: string, uptime_seconds: number,
 *   dry_run: boolean, config: {version: string, loaded_at?: string, in_force: boolean, problems?: string[]},
 *   journal: {undecided: number, last_event_at?: string}, outbox: {pending: number},
 *   overflow?: {owner: string, count: number, last_at: string}[]}} Status
 * @typedef {{start: string, events: number, offered: number, resolved: number, escalated: number}} Hour
 * @typedef {{name: string, remaining?: number, limit?: number, resets_at?: string,
 *   comments_left_this_hour?: number}} Budget
 * @typedef {{agents: {name?: string, acknowledge_seconds?: number, resolve_seconds?: number}[], hours: Hour[],
 *   budgets: Budget[]}} Overview
 */

/**
 * What a page is given. `signal` aborts when it is left, and `reload` draws it afresh.
 * @typedef {{operands: string[], query: URLSearchParams, signal: AbortSignal, reload: () => void}} Visit
 * @typedef {Node | string | false | null | undefined} Part
 * @typedef {Part | Part[]} Content
 */

export {};
