#include "github/client/site.h"

#include "../unit.h"
#include "base/text.h"

static const char *parsed(const char *text)
{
    struct site site;
    struct error error;
    if (!site_parse(test_arena, text, &site, &error))
        return NULL;
    return text_format(test_arena, "%s %s %s", text_or(site.host, "-"), site.owner, site.name);
}

static const char *endpoint(const char *host, const char *api_url, const char *gh_host)
{
    struct error error;
    const char *const url = site_endpoint(test_arena, &(struct site){.host = host}, api_url, gh_host, &error);
    return url ? url : text_copy(test_arena, error.message);
}

TEST(a_remote_is_read_in_each_form)
{
    static const char *const forms[] = {
        "https://github.com/acme/a.b",          "https://me:p@ss@github.com:443/acme/a.b.git/",
        "git@github.com:acme/a.b.git",          "github.com:/acme/a.b",
        "ssh://git@github.com:22/acme/a.b.git", "git+ssh://git@github.com/acme/a.b",
        "git://github.com/acme/a.b.git"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        EXPECT_TEXT(parsed(forms[i]), "github.com acme a.b");
    EXPECT_TEXT(parsed("acme/plane"), "- acme plane");
    static const char *const others[] = {"/srv/plane", "../plane", "file:///acme/plane", "acme/a repo:b",
                                         "acme"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        EXPECT(!parsed(others[i]));
}

TEST(a_remote_never_chooses_where_the_token_goes)
{
    EXPECT_TEXT(endpoint(NULL, NULL, NULL), "https://api.github.com/graphql");
    EXPECT_TEXT(endpoint("ssh.github.com", NULL, ""), "https://api.github.com/graphql");
    EXPECT_TEXT(endpoint("git.example", NULL, "git.example:8443"), "https://git.example:8443/api/graphql");
    EXPECT_TEXT(endpoint(NULL, NULL, "acme.ghe.com"), "https://api.acme.ghe.com/graphql");
    EXPECT_TEXT(endpoint("alias", "https://git.example/api/v3", NULL), "https://git.example/api/graphql");
    EXPECT_CONTAINS(endpoint("git.example", NULL, NULL), "set GH_HOST");
    EXPECT_CONTAINS(endpoint("github.com.example", NULL, NULL), "set GH_HOST");
    EXPECT_CONTAINS(endpoint("github.com", NULL, "git.example"), "set GH_HOST");
    EXPECT_CONTAINS(endpoint(NULL, NULL, "https://git.example"), "a host name alone");
    EXPECT_CONTAINS(endpoint(NULL, "http://git.example", NULL), "must start with https://");
}

TEST(only_github_s_own_hosts_get_github_com_s_token)
{
    static const char *const clouds[] = {"https://api.github.com/graphql",
                                         "https://API.GitHub.com:443/graphql",
                                         "https://api.acme.ghe.com/graphql", "http://127.0.0.1:9/graphql"};
    static const char *const servers[] = {"https://git.example/api/graphql",
                                          "https://git.example/graphql",
                                          "https://api.github.com.example/graphql",
                                          "https://mygithub.com/api/graphql",
                                          "https://api.github.com@git.example/graphql",
                                          "https://git.example/api.github.com",
                                          "https://localhost:8443/api/graphql"};
    for (size_t i = 0; i < COUNT_OF(clouds); i++)
        EXPECT_TEXT(site_token_variables(test_arena, clouds[i])[0], "GH_TOKEN");
    for (size_t i = 0; i < COUNT_OF(servers); i++)
        EXPECT_TEXT(site_token_variables(test_arena, servers[i])[0], "GH_ENTERPRISE_TOKEN");
}
