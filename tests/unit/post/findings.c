#include "post/findings.h"

#include "base/digest.h"
#include "samples.h"

/* printf 'audit:Outdated TLS library' | sha256sum */
static const char tls_fingerprint[] = "303742d8ba1a51de00e70bfcd63f55feb7b4b14dd63e9c8c0db0145eb949e23e";

static struct findings findings;

/* "severity=title" for each finding, or the error. fields are added to the report's block. */
static const char *report(const char *markdown, const char *fields)
{
    struct outline *const outline =
        sample_outline(text_format(test_arena,
                                   "%s\n\n<!-- rj-meta\n{\"from\": \"a\", \"message_type\": \"report\", "
                                   "\"campaign_id\": \"audit\"%s%s}\n-->",
                                   markdown, *fields ? ", " : "", fields));
    struct meta meta;
    struct error error;
    REQUIRE(meta_read(test_arena, outline, &meta, &error) == META_FOUND);
    if (!findings_of_report(test_arena, &meta, outline, 5, &findings, &error))
        return text_copy(test_arena, error.message);
    struct texts lines = {0};
    ARRAY_EACH (finding, &findings)
        texts_add(test_arena, &lines, text_format(test_arena, "%s=%s", finding->severity, finding->title));
    return texts_join(test_arena, &lines, "|");
}

static const char published[] =
    "## Campaign: Dependency Audit\n**Run**: `r-1` | **Agent**: a\n\n### Findings (2)\n"
    "- **[high]** Outdated TLS library\n- **[low]** Unpinned action";

TEST(ranks_severities)
{
    EXPECT_NUMBER(severity_rank("critical"), 0);
    EXPECT_NUMBER(severity_rank("LOW"), 3);
    EXPECT_NUMBER(severity_rank("info"), SEVERITY_UNRANKED);
    EXPECT_NUMBER(severity_rank(NULL), SEVERITY_UNRANKED);
}

TEST(reads_what_the_publisher_writes)
{
    EXPECT_TEXT(report(sample_crlf(published), ""), "high=Outdated TLS library|low=Unpinned action");
    EXPECT_TEXT(findings.items[0].fingerprint, tls_fingerprint);
}

TEST(a_title_stays_as_typed)
{
    static const char *const titles[] = {"`a_b` in **x** & <y> [z](u) \\*",
                                         ": odd  start",
                                         "- dash",
                                         "é <!-- a --> b",
                                         "[low] second tag (high)",
                                         "`<!-- rj-meta` is mangled"};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        EXPECT_TEXT(report(text_format(test_arena, "### Findings\n- **[high]** %s", titles[i]), ""),
                    text_format(test_arena, "high=%s", titles[i]));
}

TEST(reads_items_as_models_write_them)
{
    static const char *const items[] = {
        "* [HIGH] a b",
        "1. **High**: a b",
        "1) **High:** a b",
        "+ **HIGH** - a b",
        "- **[high]**: a b",
        "- **[High] a b**",
        "- **High: a b**",
        "- 🔴 **High** — a b",
        "- High: a b",
        "- `high` a b",
        "- (high) a b",
        "- [**high**] a b",
        "- a b (high)",
        "- a b **[high]**",
        "- [ ] [high] a b",
        "-\t**[high]** a b  ",
        "- [high] a\n  b",
        "- [high] a\nb",
        "- [high] a b  \n  detail",
        "- [high] a b\n  - [low] detail\n\n  More.",
        "#### High\n- a b",
        "**High severity (1)**\n- a b",
        "- [high] a b <!-- rj-meta {} -->",
    };
    for (size_t i = 0; i < COUNT_OF(items); i++)
        unit_check(text_equal(report(text_format(test_arena, "### Findings\n%s", items[i]), ""), "high=a b"),
                   items[i], "high=a b", __FILE__, __LINE__);
}

TEST(reads_a_severity_that_follows_the_title)
{
    static const char *const ratings[] = {
        "\n   - Severity: Critical",
        "\n   - File: a.c\n   - **Severity:** Critical\n   - Fix: upgrade",
        "\n   * **Severity**: `CRITICAL` (CVSS 9.8)",
        "\n   - Severity: 🔴 **Critical**",
        "\n   - 🔴 Severity: Critical",
        "\n   - Severity: :red_circle: Critical",
        "\n   - _Severity_: _critical_",
        "\n   - Priority: Critical",
        "\n   - **Risk level:** Critical — remote code execution",
        "\n   - Impact: Critical",
        "\n   - Priority: low\n   - Severity: critical",
        "\n   - Risk: high memory use\n   - Priority: critical",
        "\n   - File: a.c | Severity: Critical",
        "\n   - **Critical**",
        "\n   - Critical severity",
        "\n   Severity - critical",
        "  \n   **Severity:** Critical  \n   **File:** a.c",
        "\nSeverity: Critical",
        "\n\n   Text.\n\n   Severity: Critical",
        "\n  - File: a.c\n  - Severity: Critical",
        "\n- Severity: Critical\n- File: a.c",
        " — Severity: Critical",
        "\n   - CVSS: 9.8 (Critical)",
        "\n   - **CVSS v3.1 score:** 9.8/10 - Critical",
        "\n\nSeverity: Critical\n",
        "\n\nIt overflows.\n\n**Risk:** Critical\n\nFiles:\n- a.c\n",
        " (critical severity)",
        " - Critical",
        " — 🔴 Critical",
    };
    for (size_t i = 0; i < COUNT_OF(ratings); i++) {
        const char *const result =
            report(text_format(test_arena,
                               "### Findings\n1. **zlib overflow**%s\n2. b\n3. c\n   - Severity: Moderate",
                               ratings[i]),
                   "\"priority\": \"low\"");
        unit_check(text_equal(result, "critical=zlib overflow|low=b|medium=c"), result, ratings[i], __FILE__,
                   __LINE__);
    }
}

TEST(a_rating_counts_only_where_it_is_a_findings_own)
{
    static const char *const cases[][2] = {
        {"### Findings\n- [low] a\n  - Severity: High", "low=a"},
        {"### Findings\n- a\n- Severity: High\n- b\n- Severity: Low", "high=a|low=b"},
        {"### Findings\n#### Low\n- a\n  - Severity: High\n- b", "high=a|low=b"},
        {"### Findings\n- a\n  - Risk: high memory use\n  - Workaround, low risk\n  ```\n  severity: high\n  "
         "```",
         "medium=a"},
        {"### Findings\n- Disk use is high\n- Low risk of loss\n- Queue priority: high jobs starve",
         "medium=Disk use is high|medium=Low risk of loss|medium=Queue priority: high jobs starve"},
        {"### Findings\n- a\n- Severity: High — b\n- Severity: Low — c",
         "medium=a|high=Severity: High — b|low=Severity: Low — c"},
        {"### Findings\n1. a\n- Severity: High\n**Resolved findings:**\n- [low] b", "high=a"},
        {"## Findings (2)\n1. **zlib**\n\nSeverity: Low\n\n2. **RCE**\n\nSeverity: Critical",
         "low=zlib|critical=RCE"},
        {"## Findings\n- a\n\nSeverity: Low\n\n- b\n\nSeverity: Critical", "low=a|critical=b"},
        {"## Findings\n1. a\n\nText.\n\n2. b\n\nTo do:\n1. c\n2. d\n3. e", "medium=a|medium=b"},
        {"## Findings\n- a\n\nRisk: low", "medium=a"},
        {"## Findings\n1. a\n\n**Resolved findings**\n\nSeverity: low", "medium=a"},
        {"## Findings\n**1. Libraries**\n- [high] a\n- b\n  - Severity: Low", "high=a|low=b"},
        {"### Findings\n1. a\n- [low] b\n- c", "medium=a|low=b|medium=c"},
        {"1. a\n   - Severity: High", "high=a"},
        {"## Dependency findings\n1. a\n   - Severity: High", "high=a"},
        {"## Audit\n**Severity**: low\n\n- Run 1\n  - Priority: high\n- Risk: low", ""},
        {"- Severity: low\n- Took 3s", ""},
        {"### Findings\nNone\n\nRisk: low", ""},
        {"## Resolved findings\n1. a\n   - Severity: High", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(report(cases[i][0], ""), cases[i][1]);
}

TEST(a_title_loses_its_rating_and_stress_but_keeps_its_fingerprint)
{
    /* The item, its title, and what is hashed if that is not the whole item. */
    static const char *const cases[][3] = {
        {"**SQL injection** (High) - in login", "SQL injection - in login"},
        {"**SQL injection (High)**: in login", "SQL injection: in login"},
        {"**SQL injection (High)** in login", "SQL injection in login"},
        {"**a** (Severity: High, CVSS 8.8)", "a (CVSS 8.8)"},
        {"a (CVSS 8.8, severity: high)", "a (CVSS 8.8)"},
        {"**a** | **Severity:** High | a.c", "a | a.c"},
        {"**a - High**", "a"},
        {"**a (High)**", "a", "**a"},
        {"**[High] a**: b", "a: b", "a**: b"},
        {"[high] **a**", "a", "**a**"},
        {"[high] _a b_", "a b", "_a b_"},
        {"[high] *.c and *.h", "*.c and *.h", "*.c and *.h"},
        {"[high] __init__ leaks", "__init__ leaks", "__init__ leaks"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        EXPECT_TEXT(report(text_format(test_arena, "## Findings\n1. %s", cases[i][0]), ""),
                    text_format(test_arena, "high=%s", cases[i][1]));
        const char *const hashed = text_format(test_arena, "audit:%s", text_or(cases[i][2], cases[i][0]));
        EXPECT_TEXT(findings.items[0].fingerprint, digest_of_text(test_arena, hashed, 64));
    }
    EXPECT_TEXT(report("## Findings\n1. **a** (High) - in login\n2. **a** (High) - in search", ""),
                "high=a - in login|high=a - in search");
    EXPECT_TEXT(report("", "\"findings\": [\"**a**\"]"), "medium=a");
    EXPECT_TEXT(findings.items[0].fingerprint, digest_of_text(test_arena, "audit:**a**", 64));
}

TEST(a_rating_without_an_item_is_a_fault)
{
    static const char *const lists[] = {
        "**1. zlib overflow**\n- Severity: Critical\n- File: a.c\n\n**2. b**\n- Severity: Low",
        "**1. zlib overflow**\n- File: a.c\n- Severity: Critical", "zlib overflow\n- Severity: Critical",
        "\n- Severity: High\n- Title: a\n- Severity: Low\n- Title: b"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        EXPECT_CONTAINS(report(text_format(test_arena, "## Findings\n%s", lists[i]), ""),
                        "the list at line 3 rates a finding whose title is not a list item");
}

TEST(a_list_that_is_shorter_than_announced_is_read_with_a_warning)
{
    EXPECT_TEXT(report("## Findings\n- a", "\"finding_count\": 3"), "medium=a");
    EXPECT_TEXT(findings.shortfall, "the report announces 3 findings, but 1 could be read");
    EXPECT_TEXT(report("## Findings (2)\n- a", ""), "medium=a");
    EXPECT_CONTAINS(findings.shortfall, "announces 2");
    EXPECT_TEXT(report("", "\"findings\": [\"a\"], \"finding_count\": 2"), "medium=a");
    EXPECT_CONTAINS(findings.shortfall, "announces 2");
    EXPECT_TEXT(report("## Findings (2)\n- a\n- a", ""), "medium=a");
    EXPECT(!findings.shortfall);
}

TEST(a_rating_outside_the_list_is_a_fault)
{
    EXPECT_CONTAINS(report("### Findings\n#### 1. zlib\n- **Severity:** High", ""), "can't be read");
    EXPECT_CONTAINS(report("### Findings\n#### zlib\n**Risk:** High", ""), "can't be read");
    EXPECT_CONTAINS(report("### Findings\n**1. zlib**\nSeverity: High", ""), "may hold findings");
    EXPECT_CONTAINS(report("## Results\n1. zlib\n   - Severity: High", ""), "may hold findings");
    EXPECT_CONTAINS(report("## Results\n### zlib\nSeverity: High", ""), "may hold findings");
}

TEST(a_count_anywhere_in_the_block_announces_findings)
{
    static const char *const fields[] = {"\"finding_count\": 2",
                                         "\"finding_count\": \"2\"",
                                         "\"findings_count\": 2",
                                         "\"findingCount\": 2",
                                         "\"context\": {\"totalFindings\": 2}",
                                         "\"total_findings\": 2",
                                         "\"findings\": \"2\"",
                                         "\"findings\": [], \"finding_count\": 2",
                                         "\"context\": {\"finding_count\": \"2\"}",
                                         "\"context\": {\"findings\": [\"a\", \"b\"]}"};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        EXPECT_CONTAINS(report("Two bad things.", fields[i]), "announces 2 findings, but 0");
        EXPECT_TEXT(report("- [low] a\n- [low] b", fields[i]), "low=a|low=b");
    }
    EXPECT_TEXT(report("All is well.", "\"finding_count\": 0"), "");
}

TEST(severity_and_priority_stand_in_for_each_other)
{
    EXPECT_TEXT(
        report("",
               "\"severity\": \"Low\", \"findings\": [{\"title\": \"a\", \"priority\": \"High\"}, \"b\"]"),
        "high=a|low=b");
}

TEST(takes_only_the_list_of_findings)
{
    static const char *const cases[][2] = {
        {"## 🔍 Key findings:\n- [low] a", "low=a"},
        {"Run 1\n**Findings (1)**\n- [low] a", "low=a"},
        {"Findings\n---\n- [low] a", "low=a"},
        {"- [low] a\n- untagged", "low=a"},
        {"- [high] summary\n## 1 finding\n- [low] a", "low=a"},
        {"## Critical findings\n- a\n## Low findings\n- b", "critical=a|low=b"},
        {"### Findings\n- **[info]** a\n- **[]** b\n- High CPU use\n- [high](url)",
         "info=a|medium=b|medium=High CPU use|medium=[high](url)"},
        {"### Findings\n- **TLS**: old\n- Low-level leak", "medium=TLS: old|medium=Low-level leak"},
        {"### Findings\n- [low] a\n### Next steps\n- [high] b", "low=a"},
        {"### Findings\n- [low] a\n#### Fixed\n- [high] b", "low=a"},
        {"### Findings\n- [low] a\n\n**Advice:**\n- upgrade", "low=a"},
        {"### Findings\n```\n- [high] a\n```\n> - [high] b\n\n<!--\n- [high] c\n-->", ""},
        {"## Dependency findings\n- [low] a\n- see above", "low=a"},
        {"## Findings (1 high, 1 low)\n- [high] a\n- [low] b", "high=a|low=b"},
        {"## Findings summary\n- **High**: 1\n## Findings\n- [high] a", "high=a"},
        {"## Findings summary\n- **High**: 0", ""},
        {"### Resolved findings\n- [high] a", ""},
        {"### Findings (0)\n- All checks passed", ""},
        {"### Findings\nNone", ""},
        {"### Findings\n- _None._", ""},
        {"### Findings\n- No new issues found", ""},
        {"### Findings\n- No rate limit on login\n- **[low]** None",
         "medium=No rate limit on login|low=None"},
        {"All is well.", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(report(cases[i][0], ""), cases[i][1]);
}

static const char *under(const char *heading, const char *list)
{
    return report(text_format(test_arena, "## Audit\n**Run**: 1\n\n%s\n%s", heading, list), "");
}

TEST(a_loosely_written_heading_gives_the_same_findings)
{
    static const char *const headings[] = {
        "# Findings",
        "###### FINDINGS ##",
        "###Findings",
        "**Findings**",
        "**Findings:**",
        "__Findings__:",
        "*Findings*",
        "### **Findings**",
        "## 🔍 Findings",
        "⚠️ **Findings** ⚠️",
        "## :mag: Findings",
        "## 2️⃣ Findings",
        "Findings:",
        "Findings",
        "2 findings",
        "**2** new findings:",
        "## Two findings",
        "## 2 finding(s) found",
        "## Key Findings",
        "## Detailed Security Findings",
        "## Findings [2]",
        "**Findings** (2)",
        "## Findings: 2",
        "## Findings (2 total)",
        "## Findings (0 critical)",
        "## Findings (1 high, 1 low)",
        "## Findings — nightly run",
        "## 3. Findings",
        "## 3.1 Findings",
        "## II. Findings",
        "Findings\n========",
        "Findings (2)\n---",
        "Took 3s\nFindings\n---",
        "**Findings**\nThe scan saw these.",
        "- Took 3s\n**Findings:**",
        "<h3>Findings</h3>\n",
        "<b>Findings</b>",
        "<details>\n<summary><b>Findings (2)</b></summary>\n",
        "## <a name=\"f\"></a>Findings",
        "## Resolved findings\n- [low] c\n## Findings",
    };
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        unit_check(text_equal(under(headings[i], "- **[high]** a\n- b"), "high=a|medium=b"), headings[i],
                   "both findings", __FILE__, __LINE__);
        unit_check(text_equal(under(headings[i], "- a\n- b"), "medium=a|medium=b"), headings[i],
                   "both findings without severities", __FILE__, __LINE__);
    }
}

static void expect_doubt(const char *heading, const char *list)
{
    const char *const result = under(heading, list);
    unit_check(text_contains(result, "may hold findings"), text_format(test_arena, "%s: %s", heading, result),
               "a fault", __FILE__, __LINE__);
}

TEST(a_heading_that_only_mentions_findings_needs_severities)
{
    static const char *const headings[] = {"## Dependency findings", "**Dependency findings**",
                                           "Here are the findings:", "## Findings and advice",
                                           "## _Lint findings_",     "## 0 critical findings, 2 others"};
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        EXPECT_TEXT(under(headings[i], "- [high] a\n- [low] b"), "high=a|low=b");
        expect_doubt(headings[i], "- a\n- b");
    }
}

TEST(an_unclear_heading_is_a_fault)
{
    static const char *const headings[] = {"## Summary of findings",
                                           "## Findings (2 new, 1 resolved)",
                                           "These findings are not fixed:",
                                           "## Findings with no fix",
                                           "## Issues found",
                                           "**Vulnerabilities**",
                                           "## High",
                                           "1. **Findings**",
                                           "## Finding 1: TLS",
                                           "**Findings**: 2\n**Took**: 3s"};
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        expect_doubt(headings[i], "- [high] a");
        expect_doubt(headings[i], "- a");
    }
    expect_doubt("## Findigns", "- [high] a");
    expect_doubt("## Results", "### [high] a");
    expect_doubt("## Findings summary", "- **High**: 2");
    expect_doubt("## Summary of findings", "| high | a |\n|-|-|");
    expect_doubt("- Findings:", "  - a");
    expect_doubt("<h3>Findings</h3>", "- a");
    expect_doubt("**Findings**", "• a");
    EXPECT_CONTAINS(under("## Results", "\n- fine\n- [high] a"), "at line 7 ");
}

TEST(a_report_of_nothing_is_no_fault)
{
    static const char *const reports[] = {
        "**Findings**: 0\n**Took**: 3s\n- Scanned 3 repositories",
        "## No findings\n- Scanned 3 repositories",
        "**Findings:** none\n\n- Scanned 3 repositories",
        "# Audit findings\n- Run: 1\n\nNo issues found.",
        "## Findings\nNone\n## Notes\n- [low] tidy up",
        "## Findings (0)\n## Issues\n- a slow mirror",
        "## Checks\n- TLS\n- Warning: the cache was cold\n- High: 0",
        "## Resolved findings\n### High\n- a\n- [low] b",
        "## Audit\n**Fixed findings:**\n- [high] a",
        "## Findings (resolved)\n- [high] a",
        "## Next steps\n- [low] a",
        "## Issues\n- None",
    };
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        EXPECT_TEXT(report(reports[i], ""), "");
}

TEST(a_mention_of_findings_does_not_hide_the_list_beside_it)
{
    EXPECT_TEXT(report("- [high] a\n\nFindings: 1", ""), "high=a");
    EXPECT_TEXT(report("- [high] a\n## About these findings\nText.", ""), "high=a");
    EXPECT_TEXT(report("- Findings: 1\n- Took 3s\n\n### Findings\n- a", ""), "medium=a");
    EXPECT_TEXT(report("### Findings\n- [high] a\n\n**Resolved findings:**\n- [low] b", ""), "high=a");
}

TEST(says_when_findings_would_be_lost)
{
    EXPECT_CONTAINS(report("### Findings (2)\nTwo bad things.", ""), "announces 2 findings, but 0");
    EXPECT_CONTAINS(report("### Findings (1)\n-\xC2\xA0 **[high]** a", ""), "no-break spaces");
    EXPECT_CONTAINS(report("Text", "\"context\": {\"finding_count\": 1}"), "announces 1 finding, but 0");
    EXPECT_CONTAINS(report("### Findings (2)\n- [low] a\n#### b.c\n- [high] b", ""), "but 1");
    EXPECT_CONTAINS(report("### Findings\n| high | a |\n|-|-|", ""), "can't be read");
    EXPECT_CONTAINS(report("### Findings\n#### 1. [HIGH] a", ""), "can't be read");
    EXPECT_CONTAINS(report("### Findings\n- **[high]**", ""), "finding 1 has no title");
    EXPECT_CONTAINS(report("", "\"findings\": [\"a\", {}]"), "finding 2 has no title");
    EXPECT_CONTAINS(report("", "\"findings\": [{\"title\": []}]"),
                    "finding 1 of the block: \"title\" must be");
    EXPECT_CONTAINS(report("", "\"findings\": [true]"), "must be an object");
    EXPECT_CONTAINS(report("", "\"findings\": [\"a\", \"b\", \"c\", \"d\", \"e\", \"f\"]"),
                    "6 findings; the most is 5");
}

TEST(the_block_comes_before_the_markdown)
{
    EXPECT_TEXT(report(published,
                       "\"priority\": \"Low\", \"context\": {\"finding_type\": \"t\", \"labels\": [\"l\"]}, "
                       "\"findings\": [{\"title\": \"a\", \"severity\": \"HIGH\", \"labels\": \"own\", "
                       "\"fingerprint\": 7}, \"b\"]"),
                "high=a|low=b");
    EXPECT_TEXT(findings.items[0].fingerprint, "7");
    EXPECT_TEXT(texts_join(test_arena, &findings.items[0].labels, ","), "own,t,l");
    EXPECT_TEXT(texts_join(test_arena, &findings.items[1].labels, ","), "t,l");
    EXPECT_CONTAINS(report(published, "\"findings\": []"), "high=Outdated");
}

TEST(given_fingerprints_must_line_up)
{
    report(published, "\"finding_fingerprints\": [\"\", \"two\"]");
    EXPECT_TEXT(findings.items[0].fingerprint, tls_fingerprint);
    EXPECT_TEXT(findings.items[1].fingerprint, "two");
    report(published, "\"finding_fingerprint\": \"x\", \"finding_fingerprints\": [\"one\"]");
    EXPECT_TEXT(findings.items[0].fingerprint, tls_fingerprint);
    report("- [low] a", "\"finding_fingerprint\": \"x\"");
    EXPECT_TEXT(findings.items[0].fingerprint, "x");
}

TEST(a_repeat_counts_once_at_its_highest)
{
    EXPECT_TEXT(report("- [low] a\n- [low] b\n- [critical] a\n- [high] a\n- [low] b\n- [low] b", ""),
                "critical=a|low=b");
}

TEST(a_whole_post_is_one_finding)
{
    struct meta meta = {0};
    struct finding finding = finding_of_post(test_arena, &meta, "Title", "post-1");
    EXPECT_TEXT(finding.fingerprint, "post-1");
    EXPECT_TEXT(finding.severity, "medium");
    meta = (struct meta){.severity = "low",
                         .fingerprints = texts_split(test_arena, "f,g", ","),
                         .labels = texts_split(test_arena, "l", ",")};
    finding = finding_of_post(test_arena, &meta, "Title", "post-1");
    EXPECT_TEXT(finding.fingerprint, "f");
    EXPECT_TEXT(finding.severity, "low");
    EXPECT_TEXT(finding.title, "Title");
    EXPECT(texts_has(&finding.labels, "l"));
}
