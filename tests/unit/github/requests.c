#include "../unit.h"
#include "event/login.h"
#include "github/client/channel.h"
#include "github/write/batch.h"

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

TEST(a_batch_runs_in_order_with_values_only_in_variables)
{
    struct batch batch = {.arena = test_arena};
    batch_add(&batch, "removeLabelsFromLabelable", NULL);
    json_put_string(batch_add(&batch, "addDiscussionComment", "comment { id }"), "body", "\"}) { x }");
    EXPECT_TEXT(batch_document(&batch),
                "mutation Write($m0: RemoveLabelsFromLabelableInput!, $m1: AddDiscussionCommentInput!) {\n"
                "  m0: removeLabelsFromLabelable(input: $m0) { clientMutationId }\n"
                "  m1: addDiscussionComment(input: $m1) { comment { id } }\n"
                "}");
    EXPECT_TEXT(json_string_at(batch.variables, "m1.body"), "\"}) { x }");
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
    EXPECT_TEXT(login_of_actor(test_arena, author("Bot", "router")), "router[bot]");
    EXPECT_TEXT(login_of_actor(test_arena, author("Bot", "router[bot]")), "router[bot]");
    EXPECT_TEXT(login_of_actor(test_arena, author("User", "router")), "router");
    EXPECT_TEXT(login_of_actor(test_arena, NULL), NULL);
}
