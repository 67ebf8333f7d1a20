#include "routing/versions.h"

enum {
    MOST_VERSIONS = 8
};

static const struct member version_members[] = {
    MEMBER("hash", version, hash, MEMBER_TEXT),
    MEMBER("editor", version, editor, MEMBER_TEXT),
};
const struct shape version_shape = SHAPE(version, version_members);

void versions_add(struct arena *arena, struct versions *versions, struct version version)
{
    ARRAY_EACH (known, versions)
        if (text_equal(known->hash, version.hash) && text_equal_nocase(known->editor, version.editor))
            return;
    struct versions newer = {0};
    for (size_t i = versions->count < MOST_VERSIONS ? 0 : 1; i < versions->count; i++)
        *ARRAY_ADD(arena, &newer) = versions->items[i];
    *ARRAY_ADD(arena, &newer) = version;
    *versions = newer;
}

bool versions_find_editors(struct arena *arena, const struct versions *versions, const char *hash,
                           struct texts *editors)
{
    bool found = false;
    ARRAY_EACH (known, versions)
        if (text_equal(known->hash, hash)) {
            found = true;
            texts_include(arena, editors, known->editor);
        }
    return found;
}
