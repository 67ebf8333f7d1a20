#include "../unit.h"
#include "github/client/channel.h"
#include "github/write/batch.h"
#include "github/write/finder.h"

TEST(graphql_has_its_own_place_on_enterprise_server)
{
    EXPECT_TEXT(channel_url(test_arena, "https://api.github.com", NULL), "https://api.github.com/graphql");
    EXPECT_TEXT(channel_url(test_arena, "https://git.example/api/v3/", NULL),
                "https://git.example/api/graphql");
    EXPECT_TEXT(channel_url(test_arena, "https://git.example/api/v3/", "/app"),
                "https://git.example/api/v3/app");
}

TEST(credentials_go_to_no_url_outside_the_api)
{
    EXPECT_TEXT(channel_url(test_arena, "https://git.example", "https://git.example/a?b"),
                "https://git.example/a?b");
    EXPECT(!channel_url(test_arena, "https://git.example", "https://git.example.other.example/a"));
    EXPECT(!channel_url(test_arena, "https://git.example", "https://git.example@other.example/a"));
    EXPECT(!channel_url(test_arena, "https://git.example", "@other.example/a"));
}

TEST(a_batch_runs_in_order_of_operation_with_values_only_in_variables)
{
    struct batch batch = {.arena = test_arena};
    json_put_string(batch_add(&batch, BATCH_COMMENT, NULL), "body", "\"}) { x }");
    batch_add(&batch, BATCH_REMOVE_LABELS, NULL);
    EXPECT_TEXT(batch_document(&batch),
                "mutation Write($m0: AddDiscussionCommentInput!, $m1: RemoveLabelsFromLabelableInput!) {\n"
                "  m1: removeLabelsFromLabelable(input: $m1) { clientMutationId }\n"
                "  m0: addDiscussionComment(input: $m0) { comment { id databaseId url } }\n"
                "}");
    EXPECT_TEXT(json_string_at(batch_variables(&batch), "m0.body"), "\"}) { x }");
}

static json_object *author(const char *type, const char *login)
{
    json_object *const made = json_new_object(test_arena);
    json_put_string(made, "__typename", type);
    json_put_string(made, "login", login);
    return made;
}

TEST(a_bot_is_not_the_user_of_the_same_name)
{
    EXPECT(finder_is_author(author("Bot", "router"), "Router[bot]"));
    EXPECT(finder_is_author(author("Bot", "router[bot]"), "router[bot]"));
    EXPECT(finder_is_author(author("User", "octocat"), "octocat"));
    EXPECT(!finder_is_author(author("User", "router"), "router[bot]"));
    EXPECT(!finder_is_author(author("Bot", "octocat"), "octocat"));
    EXPECT(!finder_is_author(NULL, "octocat"));
    EXPECT(!finder_is_author(NULL, NULL));
}
