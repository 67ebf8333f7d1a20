/* Defaults, and each type of value. */
#include "base/clock.h"
#include "folder.h"

TEST(what_is_left_out_has_its_default)
{
    const struct config *const config = load_clean(LEAST);
    EXPECT_TEXT(config->webhook.listen, "127.0.0.1:8080");
    EXPECT_TEXT(config->webhook.path, "/webhook");
    EXPECT_NUMBER(config->webhook.max_body, 4194304);
    EXPECT_TEXT(config->admin.listen, "127.0.0.1:8081");
    EXPECT_TEXT(config->github.api_url, "https://api.github.com");
    EXPECT(config->github.pacing);
    EXPECT_TEXT(config->store.path, in_folder("rj-router.db"));
    EXPECT_NUMBER(config->log.level, LOG_LEVEL_INFO);
    EXPECT_TEXT(joined(&config->redact_hosts), ".svc.cluster.local|.ts.net");
    EXPECT_TEXT(config->policy.label_prefix, "");
    EXPECT_TEXT(config->policy.escalation_push.url, NULL);
    EXPECT_NUMBER(config->policy.maintainers.count + config->policy.agents.count, 0);
}

TEST(limits_and_agents_have_their_defaults)
{
    const struct policy *const policy =
        &load_clean(LEAST
                    "agents = ({ name = \"a\"; }, { name = \"job\"; trigger = \"http://localhost/run\"; });")
             ->policy;
    EXPECT_NUMBER(policy->limits.max_hops, 4);
    EXPECT_NUMBER(policy->limits.handoffs_per_thread, 20);
    EXPECT_NUMBER(policy->limits.offers_per_hour, 60);
    EXPECT_NUMBER(policy->limits.repeat_after, 7 * DAY);
    EXPECT_NUMBER(policy->limits.queue_for, DAY);
    EXPECT_NUMBER(policy->limits.untrusted_replies_per_hour, 60);
    const struct agent *const agents = policy->agents.items;
    EXPECT_NUMBER(agents[0].capacity, UNLIMITED);
    EXPECT_NUMBER(agents[0].acknowledge_within, 20 * MINUTE);
    EXPECT_NUMBER(agents[0].respond_within, 2 * HOUR);
    EXPECT_NUMBER(agents[0].attempts, 3);
    EXPECT(!agents[0].may_publish);
    EXPECT_NUMBER(agents[1].acknowledge_within, UNLIMITED);
}

TEST(amounts_are_read_in_their_units)
{
    const struct config *const config = load_clean(
        LEAST "webhook = { max_body = \"1.5 MiB\"; max_headers = \"64kB\"; max_buffered = 5000000000; };\n"
              "limits = { max_hops = \"Unlimited\"; queue_for = \"1h 30m\"; repeat_after = 0; };\n"
              "github = { concurrency = \"010\"; comments_per_hour = 010; };");
    EXPECT_NUMBER(config->webhook.max_body, 1572864);
    EXPECT_NUMBER(config->webhook.max_headers, 64000);
    EXPECT_NUMBER(config->webhook.max_buffered, 5000000000);
    EXPECT_NUMBER(config->policy.limits.max_hops, UNLIMITED);
    EXPECT_NUMBER(config->policy.limits.queue_for, 90 * MINUTE);
    EXPECT_NUMBER(config->policy.limits.repeat_after, 0);
    EXPECT_NUMBER(config->github.concurrency, 10);
    EXPECT_NUMBER(config->github.comments_per_hour, 10);
}

TEST(texts_take_their_proper_form)
{
    const struct config *const config = load_clean(
        LEAST "webhook = { listen = \"[::1]:80\"; path = \"/hooks/rj/\"; };\n"
              "admin = { listen = \"unix:/run/rj.sock\"; }; log = { format = \"JSON\"; };\n"
              "github = { app_id = 42; api_url = \"https://git.example/api/v3/\"; pacing = \"false\"; };\n"
              "store = { path = \"/var/rj.db\"; }; redact_hosts = [];");
    EXPECT_TEXT(config->webhook.listen, "[::1]:80");
    EXPECT_TEXT(config->webhook.path, "/hooks/rj");
    EXPECT_TEXT(config->admin.listen, "unix:/run/rj.sock");
    EXPECT_NUMBER(config->log.format, 1);
    EXPECT_TEXT(config->github.app_id, "42");
    EXPECT_TEXT(config->github.api_url, "https://git.example/api/v3");
    EXPECT(!config->github.pacing);
    EXPECT_TEXT(config->store.path, "/var/rj.db");
    EXPECT_NUMBER(config->redact_hosts.count, 0);
}

TEST(an_unknown_key_gets_the_nearest_spelling_or_its_place)
{
    static const struct refusal refusals[] = {
        {"maintainrs = [];",
         "main.conf:2: unknown setting \"maintainrs\" in the file; did you mean \"maintainers\"?"},
        {"Maintainers = [];", "did you mean \"maintainers\"?"},
        {"webhook = {\n\n lisen = \"a:1\"; };",
         ":4: unknown setting \"lisen\" in webhook; did you mean \"listen\"?"},
        {"webhook = { secret-file = \"s\"; };", "did you mean \"secret_file\"?"},
        {"max_hops = 3;", ":2: unknown setting \"max_hops\" in the file; it belongs in limits"},
        {"github = { maintainers = []; };", "it belongs at the top level"},
        {"log = { colour = true; };", "; choose from format, level"},
    };
    expect_refusals(LEAST "\n", CONFIG_RULES_ONLY, refusals, COUNT_OF(refusals));
}

TEST(a_value_of_the_wrong_type_or_size_is_named)
{
    static const struct refusal refusals[] = {
        {"log = \"json\";", ":2: log must be a group of settings in { }, not \"json\""},
        {"log = { level = 3; };", ":2: level must be a string in double quotes, not 3"},
        {"log = { level = \"warnig\"; };", "level can't be \"warnig\"; did you mean \"warning\"?"},
        {"log = { level = \"warn\"; };", "warning"},
        {"github = { pacing = \"no\"; };", "pacing must be true or false, not \"no\""},
        {"github = { pacing = []; };", "pacing must be true or false, not a list"},
        {"maintainers = [\"a\",\n 7,\n \"b\"];", ":3: maintainers must be a string in double quotes, not 7"},
        {"maintainers = { a = 1; };", "not a group"},
        {"store = { path = \" \"; };", "path is empty"},
        {"shutdown_within = 10;", "must be a duration with a unit"},
        {"shutdown_within = \"2h\";", "shutdown_within must be from 0s to 1h, not \"2h\""},
        {"shutdown_within = \"unlimited\";", "must be a duration"},
        {"limits = { max_hops = 0; };", "must be from 1 to 1000000, or \"unlimited\", not 0"},
        {"limits = { max_hops = 1.5; };", "must be a whole number"},
        {"limits = { max_hops = 4294967297; };", "not 4294967297"},
        {"webhook = { max_body = \"4 furlongs\"; };", "max_body must be a size"},
        {"webhook = { max_body = \"2GiB\"; };", "must be from 1KiB to 1GiB"},
    };
    expect_refusals(LEAST "\n", CONFIG_RULES_ONLY, refusals, COUNT_OF(refusals));
}

TEST(a_text_of_the_wrong_form_is_named)
{
    static const struct refusal refusals[] = {
        {"webhook = { listen = \"8080\"; };", "listen must be HOST:PORT"},
        {"webhook = { listen = \"::1:8080\"; };", "listen must be HOST:PORT"},
        {"webhook = { listen = \"127.0.0.1:65536\"; };", "a port from 0 to 65535"},
        {"webhook = { path = \"webhook\"; };", "path must be a URL's path"},
        {"webhook = { path = \"/healthz/\"; };", "health checks"},
        {"github = { api_url = \"http://git.example\"; };", "http is for loopback only"},
        {"github = { api_url = \"http://127.0.0.1.example\"; };", "http is for loopback only"},
        {"github = { api_url = \"api.github.com\"; };", "must start with https://"},
        {"github = { api_url = \"https://github.com\"; };", "the API's root"},
        {"github = { api_url = \"https://git.example/api/graphql\"; };", "the API's root"},
        {"github = { api_url = \"https://a:b@git.example\"; };", "takes no user"},
        {"github = { app_id = \"42 \"; };", "stray \" \" as character 3"},
        {"github = { app_id = \"mybot\"; };", "the App's number or its client id"},
        {"store = { path = \"~/rj.db\"; };", "without ~"},
        {"maintainers = \"@octocat\";", "a GitHub login without @"},
        {"maintainers = \"ann, bob\";", "a GitHub login"},
        {"redact_hosts = \"https://corp.example\";", "the ending of a host name"},
        {"redact_patterns = [\"acme_\\w+\", \"acme_(\"];", "not a valid regular expression: missing closing"},
        {"redact_patterns = \"acme_\\w+|\";", "matches the empty text"},
        {"label_prefix = \"a-prefix-that-leaves-no-room-for-the-name\";", "at most 32 characters"},
    };
    expect_refusals(LEAST "\n", CONFIG_RULES_ONLY, refusals, COUNT_OF(refusals));
}

TEST(settings_must_agree)
{
    static const struct refusal refusals[] = {
        {"webhook = { max_body = \"1GiB\"; };", ":2: max_body is more than max_buffered"},
        {"outbox = { retry_min = \"1m\";\n retry_max = \"1s\"; };", ":3: retry_min is more than retry_max"},
        {"admin = { listen = \"127.0.0.1:8080\"; };", ":2: webhook and admin both listen on 127.0.0.1:8080"},
    };
    expect_refusals(LEAST "\n", CONFIG_RULES_ONLY, refusals, COUNT_OF(refusals));
}

TEST(repositories_are_required)
{
    static const struct refusal refusals[] = {
        {"# Nothing.", "main.conf: repositories is required"},
        {"repositories = \"acme\";", ":1: repositories must be OWNER/NAME or OWNER/*"},
        {"repositories = \"https://github.com/acme/plane\";", "must be OWNER/NAME"},
    };
    expect_refusals("", CONFIG_RULES_ONLY, refusals, COUNT_OF(refusals));
}

TEST(a_warning_does_not_stop_the_load)
{
    const struct loaded loaded = load_text("repositories = [];", CONFIG_RULES_ONLY);
    EXPECT(loaded.config);
    EXPECT_TEXT(loaded.problems, "main.conf:1: warning: repositories is empty, so nothing is routed");
}

TEST(all_errors_come_in_one_pass_in_file_order)
{
    EXPECT_TEXT(
        load_text("rules = ({ name = \"r\"; handoff = \"nobody\"; });\n"
                  "repositories = ['acme/*'];\n"
                  "log = { level = debug; };\n"
                  "webhook = { path = 7; };",
                  CONFIG_RULES_ONLY)
            .problems,
        "main.conf:1: handoff: \"nobody\" is no agent; none is defined\n"
        "main.conf:2: single quotes don't make a string; use straight double quotes\n"
        "main.conf:3: the value of level needs double quotes; only numbers, true and false go without\n"
        "main.conf:4: path must be a string in double quotes, not 7");
}

TEST(a_message_cannot_drive_the_terminal)
{
    EXPECT_CONTAINS(load_text(LEAST "maintainers = \"a\x1b[2J\";", CONFIG_RULES_ONLY).problems,
                    "a\\u001b[2J");
}

TEST(changes_that_need_a_restart_are_named)
{
    const struct config *const running = load_clean(LEAST);
    write_file("main.conf",
               LEAST "webhook = { path = \"/new\"; max_body = \"1MiB\"; }; store = { path = \"new.db\"; };");
    struct reloading reloading = {0};
    const struct config *const loaded = config_reload(test_arena, running, CONFIG_RULES_ONLY, &reloading);
    REQUIRE(loaded);
    EXPECT_TEXT(joined(&reloading.kept), "webhook.max_body|store.path");
    EXPECT_TEXT(loaded->webhook.path, "/new");
    EXPECT_NUMBER(loaded->webhook.max_body, running->webhook.max_body);
    EXPECT_TEXT(loaded->store.path, running->store.path);
    EXPECT(!text_equal(running->version, loaded->version));
    EXPECT_TEXT(load_clean(LEAST)->version, running->version);
}
