#include "fixtures.h"

#include <ftw.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                        UNUSED struct FTW *walk)
{
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *temporary_folder(const char *name)
{
    char *const path =
        mkdtemp(text_format(test_arena, "%s/%sXXXXXX", text_or(getenv("TMPDIR"), "/tmp"), name));
    REQUIRE(path);
    arena_defer(test_arena, remove_folder, path);
    return path;
}

const char *replaced(const char *text, const char *old, const char *new)
{
    struct buffer result = {.arena = test_arena};
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        buffer_format(&result, "%.*s%s", (int)(at - text), text, new);
    buffer_add(&result, text);
    return buffer_text(&result);
}

json_object *json_of(const char *text)
{
    struct error error;
    json_object *const json = json_parse(test_arena, text, strlen(text), &error);
    REQUIRE(json);
    return json;
}

size_t random_below(uint64_t *state, size_t count)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % count;
}

static void release_key(void *key)
{
    EVP_PKEY_free(key);
}

EVP_PKEY *owned_key(EVP_PKEY *key)
{
    arena_defer(test_arena, release_key, memory_checked(key));
    return key;
}

const char *as_pem(EVP_PKEY *key, bool pkcs1, const EVP_CIPHER *cipher)
{
    BIO *const out = BIO_new(BIO_s_mem());
    REQUIRE((pkcs1 ? PEM_write_bio_PrivateKey_traditional : PEM_write_bio_PrivateKey)(
        out, key, cipher, (const unsigned char *)"secret", 6, NULL, NULL));
    char *bytes;
    const size_t length = (size_t)BIO_get_mem_data(out, &bytes);
    const char *const pem = text_slice(test_arena, bytes, length);
    BIO_free(out);
    return pem;
}
