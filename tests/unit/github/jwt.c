#include "github/client/jwt.h"

#include <openssl/rsa.h>
#include <string.h>

#include "../fixtures.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/texts.h"

static const unsigned char *decoded(const char *part, size_t *length)
{
    EXPECT(!strpbrk(part, "+/="));
    const int padding = (int)((4 - strlen(part) % 4) % 4);
    const char *const standard = replaced(replaced(part, "-", "+"), "_", "/");
    return base64_decode(test_arena, text_format(test_arena, "%s%.*s", standard, padding, "=="), length);
}

static void expect_good_token(EVP_PKEY *rsa, const char *pem)
{
    struct error error;
    const char *const jwt = jwt_sign(test_arena, pem, "Iv23x", 1000 * SECOND, &error);
    REQUIRE(jwt);
    const struct texts parts = texts_split(test_arena, jwt, ".");
    REQUIRE(parts.count == 3);
    size_t length;
    EXPECT_TEXT((const char *)decoded(parts.items[0], &length), "{\"alg\":\"RS256\",\"typ\":\"JWT\"}");
    EXPECT_TEXT((const char *)decoded(parts.items[1], &length),
                "{\"iat\":940,\"exp\":1540,\"iss\":\"Iv23x\"}");

    const unsigned char *const signature = decoded(parts.items[2], &length);
    EVP_MD_CTX *const verifier = EVP_MD_CTX_new();
    EVP_DigestVerifyInit(verifier, NULL, EVP_sha256(), NULL, rsa);
    EXPECT_NUMBER(EVP_DigestVerify(verifier, signature, length, (const unsigned char *)jwt,
                                   (size_t)(strrchr(jwt, '.') - jwt)),
                  1);
    EVP_MD_CTX_free(verifier);
}

TEST(a_key_in_either_format_and_line_end_signs_a_token)
{
    EVP_PKEY *const rsa = owned_key(EVP_RSA_gen(1024));
    expect_good_token(rsa, as_pem(rsa, true, NULL));
    expect_good_token(rsa, as_pem(rsa, false, NULL));
    expect_good_token(rsa, replaced(as_pem(rsa, true, NULL), "\n", "\r\n"));
}

TEST(other_keys_are_refused_without_a_prompt)
{
    const char *const keys[] = {NULL, "not a key",
                                as_pem(owned_key(EVP_RSA_gen(1024)), false, EVP_aes_128_cbc()),
                                as_pem(owned_key(EVP_PKEY_Q_keygen(NULL, NULL, "ED25519")), false, NULL)};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct error error = {""};
        EXPECT(!jwt_sign(test_arena, keys[i], "Iv23x", 0, &error));
        EXPECT_CONTAINS(error.message, "unencrypted RSA key");
    }
}

TEST(a_token_is_renewed_early_and_when_the_clock_goes_back)
{
    EXPECT(jwt_is_current(HOUR, HOUR - SECOND));
    EXPECT(jwt_is_current(HOUR, HOUR + 7 * MINUTE));
    EXPECT(!jwt_is_current(HOUR, HOUR + 8 * MINUTE));
    EXPECT(!jwt_is_current(HOUR, HOUR - MINUTE));
}
