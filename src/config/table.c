#include "config/table.h"

#include "base/clock.h"
#include "config/agents.h"
#include "config/checks.h"
#include "config/rules.h"
#include "config/secrets.h"
#include "routing/effect.h"

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define MILLION 1000000
#define YEAR (365 * DAY)

#define KEY(key, record, member, kind, ...) SETTING_ROW(key, record, member, kind, .help = __VA_ARGS__)
#define ROW(record, member, kind, text, ...) KEY(#member, record, member, kind, text, __VA_ARGS__)
#define POLICY(member, kind, text, ...) KEY(#member, config, policy.member, kind, text, __VA_ARGS__)
#define CRITERION(key, kind, text, ...)                                                                      \
    {                                                                                                        \
        .name = key, .type = SETTING_##kind, .help = text, .needs_items = true,                              \
        .read = rules_read_criterion, __VA_ARGS__                                                            \
    }
#define AMOUNT(usual, low, high) .fallback = (usual), .least = (low), .most = (high)
#define LIMIT(usual, low, high) AMOUNT(usual, low, high), .may_lift = true
#define RESTART .needs_restart = true

static struct text_form host_suffix = {{.source = "^\\.?[\\pL\\pN_-]+(?:\\.[\\pL\\pN_-]+)*\\z"},
                                       "the ending of a host name, such as \".corp.example\""};
static struct text_form login = {{.source = "(?i)^[\\w-]+(?:\\[bot\\])?\\z"},
                                 "a GitHub login without @, such as \"octocat\" or \"my-app[bot]\""};
static struct text_form mention = {{.source = "^@[\\w-]{1,39}\\z"}, "@ and a name, such as \"@claude\""};
static struct text_form repository = {{.source = "^[\\w-]+/(?!\\.\\.?\\z)[\\w.-]+(?<!\\.git)\\z"},
                                      "OWNER/NAME"};
static struct text_form repository_wildcard = {{.source = "^(?:\\*|[\\w*-]+/[\\w.*-]+(?<!\\.git))\\z"},
                                               "OWNER/NAME or OWNER/*"};

/* clang-format off */
static const struct setting webhook[] = {
    ROW(webhook_config, listen, TEXT, "Where deliveries arrive: HOST:PORT, [V6]:PORT or unix:PATH.",
        .fallback = "127.0.0.1:8080", .check = check_listen, RESTART),
    ROW(webhook_config, path, TEXT, "The path that GitHub posts to.",
        .fallback = "/webhook", .check = check_url_path),
    KEY("secret", webhook_config, secrets, SECRETS, "The webhook's secret. Any in a list verifies.",
        .required = true, .check = secrets_check_plain),
    ROW(webhook_config, trusted_proxies, TEXTS, "Peers whose X-Forwarded-For is believed: ADDRESS, ADDRESS/BITS or unix.",
        .check = check_subnet),
    ROW(webhook_config, max_body, SIZE, "The largest delivery.",
        AMOUNT("4MiB", KIB, GIB), RESTART),
    ROW(webhook_config, max_headers, SIZE, "The most that one request's headers hold.",
        AMOUNT("32KiB", KIB, MIB), RESTART),
    ROW(webhook_config, max_connections, NUMBER, "Connections open at once.",
        AMOUNT("1024", 1, MILLION), RESTART),
    ROW(webhook_config, max_buffered, SIZE, "Memory for all requests that are not yet answered.",
        AMOUNT("64MiB", KIB, 64 * GIB), RESTART),
    ROW(webhook_config, request_timeout, DURATION, "Time for a whole request to arrive.",
        AMOUNT("10s", 1, HOUR), RESTART),
    ROW(webhook_config, idle_timeout, DURATION, "How long an unused connection stays open.",
        AMOUNT("120s", 1, DAY), RESTART),
    {0},
};

static const struct setting admin[] = {
    ROW(admin_config, listen, TEXT, "Where the API, the metrics and the agents' tools are served.",
        .fallback = "127.0.0.1:8081", .check = check_listen, RESTART),
    KEY("token", admin_config, tokens, SECRETS, "The operator's token. Without it, one is made beside a SQLite store.",
        .check = secrets_check_token),
    {0},
};

static const struct setting github[] = {
    ROW(github_config, app_id, TEXT, "The App's id or client id.",
        .takes_any_scalar = true, .check = check_app_id),
    ROW(github_config, private_key, SECRET, "The App's private key, in PEM.",
        .github_credential = true, .check = secrets_check_private_key),
    ROW(github_config, token, SECRET, "A personal token, to use instead of an App.",
        .github_credential = true, .check = secrets_check_token),
    ROW(github_config, api_url, TEXT, "GitHub's API; https://HOST/api/v3 for Enterprise Server.",
        .fallback = "https://api.github.com", .check = check_api_url),
    ROW(github_config, pacing, FLAG, "Whether to space writes so that they stay within github.com's limits.",
        .fallback = "true"),
    ROW(github_config, timeout, DURATION, "Time for one request to GitHub.",
        AMOUNT("15s", 1, HOUR)),
    ROW(github_config, read_lag, DURATION, "How long a write may take to show in GitHub's reads.",
        AMOUNT("3s", 0, HOUR)),
    ROW(github_config, mutation_gap, DURATION, "With pacing, the pause between two writes.",
        AMOUNT("1s", 0, HOUR)),
    ROW(github_config, comments_per_minute, NUMBER, "With pacing, the most comments in a minute.",
        LIMIT("80", 1, MILLION)),
    ROW(github_config, comments_per_hour, NUMBER, "With pacing, the most comments in an hour.",
        LIMIT("500", 1, MILLION)),
    ROW(github_config, limit_wait, DURATION, "The wait after a rate limit for which GitHub names no time.",
        AMOUNT("60s", 1, DAY)),
    ROW(github_config, concurrency, NUMBER, "Without pacing, the requests under way at once.",
        AMOUNT("16", 1, 1024)),
    ROW(github_config, max_response, SIZE, "The largest answer that is read.",
        AMOUNT("32MiB", KIB, GIB)),
    {0},
};

static const struct setting store[] = {
    ROW(store_config, path, TEXT, "The SQLite database. For a config in /etc/rj-router, it is relative to /var/lib/rj-router.",
        .fallback = "rj-router.db", .check = check_store_path, RESTART),
    ROW(store_config, url, SECRET, "A postgresql:// URL, to keep the store there and share it between replicas.",
        .check = secrets_check_database_url, RESTART),
    ROW(store_config, lease, DURATION, "How long a replica may be silent before others take up its work.",
        AMOUNT("15s", SECOND, HOUR)),
    ROW(store_config, retention, DURATION, "How long finished work is kept.",
        LIMIT("30d", 1, 100 * YEAR)),
    {0},
};

static const struct setting inbox[] = {
    ROW(inbox_config, lease, DURATION, "Time to confirm a notice, after which it returns to the inbox.",
        AMOUNT("1m", 1, DAY)),
    ROW(inbox_config, attempts, NUMBER, "How often a notice is handed out before it is parked.",
        AMOUNT("5", 1, 1000)),
    ROW(inbox_config, max_waiters, NUMBER, "Calls that may wait at once for one agent.",
        AMOUNT("16", 1, 1024)),
    {0},
};

static const struct setting outbox[] = {
    ROW(outbox_config, retry_min, DURATION, "The wait before the first retry.",
        AMOUNT("1s", 1, DAY)),
    ROW(outbox_config, retry_max, DURATION, "The longest wait between retries.",
        AMOUNT("10m", 1, DAY)),
    ROW(outbox_config, give_up_after, DURATION, "How long an effect is retried.",
        LIMIT("3d", 1, YEAR)),
    ROW(outbox_config, push_timeout, DURATION, "Time for one push to an agent.",
        AMOUNT("10s", 1, HOUR)),
    ROW(outbox_config, push_concurrency, NUMBER, "Pushes under way at once, for each agent.",
        AMOUNT("16", 1, 1024)),
    {0},
};

static const struct setting recovery[] = {
    ROW(recovery_config, every, DURATION, "How often to look for missed deliveries; \"unlimited\" is only at a start.",
        LIMIT("5m", 1, YEAR)),
    ROW(recovery_config, attempts, NUMBER, "How often one missed delivery is asked for.",
        AMOUNT("10", 0, 1000)),
    {0},
};

static const struct setting logging[] = {
    ROW(log_config, format, CHOICE, "How lines are written.", .fallback = "text", .choices = log_format_names),
    ROW(log_config, level, CHOICE, "The least that is logged.", .fallback = "info", .choices = log_level_names),
    {0},
};

static const struct setting push[] = {
    ROW(push_target, url, TEXT, "Where each notice is posted.", .required = true, .check = check_url),
    KEY("secret", push_target, secrets, SECRETS, "A Standard Webhooks secret. Each in a list signs.",
        .required = true, .check = secrets_check_push),
    {0},
};

static const struct setting chat[] = {
    KEY("url", policy, escalation_chat, SECRET, "An incoming webhook of Slack, Mattermost or Google Chat.",
        .required = true, .check = secrets_check_chat_url),
    {0},
};

static const struct setting escalation[] = {
    KEY("push", policy, escalation_push, GROUP, "Gets a notice of each escalation.",
        .members = push, .all_or_nothing = true),
    {.name = "chat", .type = SETTING_GROUP, .help = "Gets a message for each escalation, or burst of them.",
        .members = chat, .all_or_nothing = true},
    {0},
};

static const struct setting limits[] = {
    ROW(limits, max_hops, NUMBER, "Handoffs in one chain, before a person is called.",
        LIMIT("4", 1, MILLION)),
    ROW(limits, handoffs_per_thread, NUMBER, "Handoffs in one thread, before a person is called.",
        LIMIT("20", 1, MILLION)),
    ROW(limits, offers_per_hour, NUMBER, "Offers to each agent in an hour; more are queued.",
        LIMIT("60", 1, MILLION)),
    ROW(limits, repeat_after, DURATION, "How long after its handoff ended a finding is no news.",
        LIMIT("7d", 0, 100 * YEAR)),
    ROW(limits, queue_for, DURATION, "How long a handoff may be queued before it is escalated.",
        LIMIT("24h", 1, 100 * YEAR)),
    ROW(limits, untrusted_offers_per_hour, NUMBER, "Handoffs of strangers' posts in an hour, for each owner; a quarter for one sender.",
        LIMIT("60", 0, MILLION)),
    ROW(limits, untrusted_replies_per_hour, NUMBER, "Replies to strangers in an hour, for each owner; a quarter for one sender.",
        LIMIT("60", 0, MILLION)),
    ROW(limits, findings_per_post, NUMBER, "Findings in one report; a larger one is refused.",
        LIMIT("1000", 1, MILLION)),
    ROW(limits, rounds_per_thread, NUMBER, "How often events other than posts set off one rule in a thread.",
        LIMIT("10", 1, MILLION)),
    ROW(limits, evidence_within, DURATION, "Time for GitHub to show work that an agent says is done.",
        LIMIT("10m", 1, YEAR)),
    ROW(limits, fix_rounds, NUMBER, "Handoffs to @author in one pull request, before a person is called.",
        LIMIT("3", 0, MILLION)),
    ROW(limits, stalled_after, DURATION, "How long a chain's open pull request may have no unfinished handoff.",
        LIMIT("2h", 1, YEAR)),
    ROW(limits, idle_actions_per_hour, NUMBER, "Threads that rules with idle_for act on in an hour; the rest wait.",
        LIMIT("30", 0, MILLION)),
    {0},
};

static const struct setting checks[] = {
    ROW(checks_policy, settle, DURATION, "The quiet after a commit's last CI event, before its checks are read.",
        AMOUNT("10s", 1, HOUR)),
    ROW(checks_policy, required, TEXTS, "The checks that count, and must be there; by default all that are there count.",
        .needs_items = true),
    {0},
};

static const struct setting agent[] = {
    ROW(agent, name, TEXT, "Its name in blocks, rules and labels.", .required = true, .check = agents_check_name),
    ROW(agent, aliases, TEXTS, "Other names that mean this agent.", .check = agents_check_alias),
    ROW(agent, logins, TEXTS, "GitHub accounts that may speak as this agent.", .form = &login),
    KEY("token", agent, tokens, SECRETS, "Its key to the tools and the inbox.", .check = secrets_check_token),
    ROW(agent, repositories, TEXTS, "The only served repositories that it may read and work in; by default all.",
        .needs_items = true, .form = &repository_wildcard),
    ROW(agent, push, GROUP, "Wakes it with a signed POST.", .members = push, .all_or_nothing = true),
    ROW(agent, dispatch, TEXT, "Wakes it with a repository_dispatch to this OWNER/NAME.", .form = &repository),
    ROW(agent, trigger, TEXT, "Wakes it with an empty POST to this URL.", .check = check_url),
    ROW(agent, capacity, NUMBER, "Handoffs offered to it at once; 0 pauses it.",
        LIMIT("unlimited", 0, MILLION)),
    ROW(agent, acknowledge_within, DURATION, "Time to acknowledge an offer; by default unlimited with a trigger.",
        LIMIT("20m", 1, YEAR)),
    ROW(agent, respond_within, DURATION, "Time to respond, from the acknowledgement.",
        LIMIT("2h", 1, YEAR)),
    ROW(agent, silent_after, DURATION, "Time between two reports of progress, once it has made one.",
        LIMIT("2m", 1, YEAR)),
    ROW(agent, attempts, NUMBER, "Offers of one handoff, before a fallback takes over.",
        LIMIT("3", 1, MILLION)),
    ROW(agent, retry_after, DURATION, "The wait after the outcome failed or later; it doubles each time.",
        AMOUNT("30s", 0, DAY)),
    ROW(agent, offers_per_hour, NUMBER, "Offers to it in an hour, in place of limits.offers_per_hour.",
        LIMIT(NULL, 1, MILLION)),
    ROW(agent, offers_per_day, NUMBER, "Offers to it in 24 hours; more are queued.",
        LIMIT("unlimited", 1, MILLION)),
    ROW(agent, mention, TEXT, "Wakes a hosted agent with a comment that starts with this.", .form = &mention),
    ROW(agent, plain_answer, TEXT, "A pattern. A plain comment by its logins that matches is its response.", .check = NULL),
    ROW(agent, fallback, TEXTS, "Agents that take over, in order.", .check = NULL),
    ROW(agent, may_publish, FLAG, "Whether its tools may create threads, and edit its discussions.", .fallback = "false"),
    {0},
};

static const struct setting campaign[] = {
    ROW(campaign, id, TEXT, "A campaign id, in which * stands for anything.", .required = true),
    ROW(campaign, labels, TEXTS, "Labels for its findings, which rules can test.",
        .required = true, .needs_items = true),
    {0},
};

#define VALUE_TESTS \
    ROW(field_test, is, TEXTS, "The value is one of these.", \
        .needs_items = true, .may_be_blank = true, .takes_any_scalar = true), \
    ROW(field_test, matches, PATTERNS, "The value matches one of these.", .needs_items = true)

static const struct setting meta_test[] = {
    ROW(field_test, path, TEXT, "A field of the block, as context.file.", .required = true),
    VALUE_TESTS,
    {0},
};

static const struct setting form_test[] = {
    KEY("field", field_test, path, TEXT, "A question's heading.", .required = true),
    VALUE_TESTS,
    {0},
};

static const char *const senders_names[] = {"trusted", "anyone", NULL};
static const char *const flag_names[] = {"true", "false", NULL};
static const char *const close_names[] = {"resolved", "outdated", "duplicate", "completed", "not_planned", "true", NULL};

static const struct setting criteria[] = {
    CRITERION("on", TEXTS, "The event, as issues.labeled or checks.failed; a webhook's name alone is any action.",
              .check = rules_check_event),
    CRITERION("kind", TEXTS, "The kind of thread.", .choices = thread_kind_names),
    CRITERION("senders", TEXTS, "Whose posts and labels count; only trusted ones unless this says anyone.",
              .choices = senders_names),
    CRITERION("type", TEXTS, "The message's type; plain is a post without a block.",
              .choices = message_type_names),
    CRITERION("repository", TEXTS, "The repository, as OWNER/NAME.", .form = &repository_wildcard),
    CRITERION("category", TEXTS, "The thread's category, by name or slug."),
    CRITERION("thread_label", TEXTS, "A label that the thread has."),
    CRITERION("label_added", TEXTS, "The label that was just set."),
    CRITERION("label_removed", TEXTS, "The label that was just taken off."),
    CRITERION("command", TEXTS, "A line of a new comment starts with a slash and this.", .check = rules_check_command),
    CRITERION("idle_for", TEXTS, "Nobody but the router has touched the thread for this long.", .check = rules_check_idle),
    CRITERION("state", TEXTS, "The thread's state; with idle_for, open by default.", .choices = thread_state_names),
    CRITERION("author", TEXTS, "The login of the post's author.", .form = &login),
    CRITERION("author_role", TEXTS, "The author's association with the repository, or bot.", .choices = author_role_names),
    CRITERION("from", TEXTS, "The agent or maintainer that sent the message.", .check = agents_check_party),
    CRITERION("to", TEXTS, "The agent or maintainer that the message names.", .check = agents_check_party),
    CRITERION("campaign_prefix", TEXTS, "The start of the campaign's id."),
    CRITERION("title", PATTERNS, "The thread's title."),
    CRITERION("body", PATTERNS, "The post's text."),
    CRITERION("meta", GROUPS, "Fields of the block. All must hold.", .members = meta_test),
    CRITERION("form", GROUPS, "Answers in a discussion form or an issue form. All must hold.", .members = form_test),
    CRITERION("severity", TEXTS, "The finding's severity.", .check = rules_check_severity),
    CRITERION("label_contains", TEXTS, "A part of one of the finding's labels."),
    CRITERION("finding_title", PATTERNS, "The finding's title."),
    CRITERION("review", TEXTS, "What a review says.", .choices = review_state_names),
    CRITERION("draft", TEXTS, "Whether the pull request is a draft.", .choices = flag_names, .takes_any_scalar = true),
    CRITERION("branch", PATTERNS, "The pull request's branch."),
    CRITERION("base_branch", PATTERNS, "The branch that it is to be merged into."),
    CRITERION("paths", TEXTS, "Globs, of which any file that the pull request changes must fit one.", .check = rules_check_glob),
    {0},
};

static const struct setting rule[] = {
    ROW(rule, name, TEXT, "Its name in traces and logs; no two are the same.", .required = true),
    ROW(rule, priority, NUMBER, "Lower is tried first; equals go in file order.",
        AMOUNT("100", -MILLION, MILLION)),
    ROW(rule, match, GROUP, "Criteria that must all hold. In a list, any value will do.",
        .members = criteria, .all_or_nothing = true),
    ROW(rule, unless, GROUP, "Criteria that veto the rule when they all hold.",
        .members = criteria, .all_or_nothing = true),
    KEY("continue", rule, goes_on, FLAG, "Whether later rules are tried after a match.", .fallback = "false"),
    ROW(rule, shadow, FLAG, "Whether the rule is only traced.", .fallback = "false"),
    ROW(rule, handoff, TEXT, "The agent that gets the finding, or @author.", .check = rules_check_handoff),
    ROW(rule, done_when, CHOICE, "What shows that the handoff is done.", .choices = done_when_names),
    ROW(rule, instructions, TEXT, "A template for what the agent is to do.", .takes_braces = true, .check = rules_check_template),
    ROW(rule, escalate, FLAG, "Whether to call the maintainers.", .fallback = "false"),
    ROW(rule, severity, TEXT, "Overrides the finding's severity.", .choices = severity_names),
    ROW(rule, action_requested, CHOICE, "Overrides what the agent is asked to do.", .choices = action_names),
    ROW(rule, labels, TEXTS, "Labels to put on the thread. One with a field is set only if it exists.", .needs_items = true,
        .takes_braces = true, .check = rules_check_label),
    ROW(rule, remove_labels, TEXTS, "Labels to take off the thread.", .needs_items = true, .check = check_label),
    /* Its reader sets two members, so it gets the whole rule. */
    {.name = "reply", .type = SETTING_TEXT, .help = "A template for the comment, or false for none.",
     .takes_braces = true, .check = rules_check_template, .read = rules_read_reply},
    ROW(rule, category, TEXT, "The category to move the thread to, for its opening post.", .check = NULL),
    ROW(rule, close, TEXT, "Closes the thread for this reason, or with true as done.", .choices = close_names,
        .takes_any_scalar = true),
    ROW(rule, reopen, FLAG, "Whether to reopen the thread.", .fallback = "false"),
    ROW(rule, lock, FLAG, "Whether to lock the thread.", .fallback = "false"),
    ROW(rule, react, TEXT, "A reaction to put on the post.", .choices = reaction_names),
    ROW(rule, reply_again, FLAG, "Whether it replies each time, within limits.rounds_per_thread.", .fallback = "false"),
    {0},
};

/* A row comes after those that its checks refer to. */
const struct setting settings[] = {
    ROW(config, webhook, GROUP, "The listener for GitHub's deliveries.", .members = webhook),
    ROW(config, admin, GROUP, "The listener for operators and agents.", .members = admin),
    ROW(config, github, GROUP, "How the router calls GitHub.", .members = github),
    ROW(config, store, GROUP, "Where state is kept.", .members = store),
    ROW(config, outbox, GROUP, "How labels, comments and pushes are retried.", .members = outbox),
    ROW(config, inbox, GROUP, "How agents fetch their notices.", .members = inbox),
    ROW(config, recovery, GROUP, "How missed deliveries are fetched.", .members = recovery),
    ROW(config, log, GROUP, "The log on standard error.", .members = logging),
    ROW(config, shutdown_within, DURATION, "Time to finish running work when told to stop.",
        AMOUNT("10s", 0, HOUR)),
    ROW(config, conversation_log, TEXT, "A file to which the agents' messages are appended.", .check = check_path),
    ROW(config, redact_hosts, TEXTS, "Endings of host names that are never repeated from posts.",
        .fallback = REDACT_DEFAULT_HOSTS, .form = &host_suffix),
    ROW(config, redact_patterns, TEXTS, "Regular expressions for your own kinds of credential, which are never repeated either.",
        .check = check_redact_pattern),
    POLICY(label_prefix, TEXT, "Goes before the name of each of the router's own labels.",
           .fallback = "", .may_be_blank = true, .check = check_label_prefix),
    POLICY(repositories, TEXTS, "The repositories to serve, as OWNER/NAME, in which * stands for anything.",
           .required = true, .form = &repository_wildcard),
    POLICY(threads, TEXTS, "The kinds of thread to serve.",
           .fallback = "discussion", .needs_items = true, .choices = thread_kind_names),
    POLICY(maintainers, TEXTS, "Logins of trusted people, who are mentioned on escalation.", .form = &login),
    POLICY(trusted, TEXTS, "Logins that count as senders, but speak for no agent and are never called.", .form = &login),
    POLICY(checks, GROUP, "How a pull request's checks are read.", .members = checks),
    KEY("escalation", config, policy, GROUP, "How else people are called.", .members = escalation),
    POLICY(limits, GROUP, "Bounds on loops and floods.", .members = limits),
    POLICY(agents, GROUPS, "The agents that send and take findings.", .members = agent, .read = agents_read),
    POLICY(campaigns, GROUPS, "Labels for the findings of scheduled jobs.",
           .members = campaign, .read = agents_read_campaigns),
    POLICY(rules, GROUPS, "What to do with each post and finding.", .members = rule, .read = rules_read),
    KEY("rules_files", config, origin.wildcards, TEXTS,
        "Files, by name or wildcard, that each hold more rules, in order of name.", .read = rules_read_files),
    {0},
};
/* clang-format on */
