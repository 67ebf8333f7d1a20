#include "github/client/jwt.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/json.h"

/* GitHub refuses a token from its future, or one that lasts over ten minutes: leave a minute at each end. */
#define BACKDATING MINUTE
#define LIFETIME (9 * MINUTE)

static const char *base64url(struct arena *arena, const void *bytes, size_t length)
{
    char *const text = base64_encode(arena, bytes, length);
    text[strcspn(text, "=")] = '\0';
    for (char *at = text; (at = strpbrk(at, "+/"));)
        *at = *at == '+' ? '-' : '_';
    return text;
}

static const char *unsigned_token(struct arena *arena, const char *issuer, int64_t now)
{
    static const char header[] = "{\"alg\":\"RS256\",\"typ\":\"JWT\"}";
    json_object *const claims = json_new_object(arena);
    json_put_number(claims, "iat", (now - BACKDATING) / SECOND);
    json_put_number(claims, "exp", (now + LIFETIME) / SECOND);
    json_put_string(claims, "iss", issuer);
    const char *const printed = json_print(arena, claims);
    return text_format(arena, "%s.%s", base64url(arena, header, strlen(header)),
                       base64url(arena, printed, strlen(printed)));
}

const char *jwt_sign(struct arena *arena, const char *pem, const char *issuer, int64_t now,
                     struct error *error)
{
    EVP_PKEY *const key = private_key_read(text_or(pem, ""));
    if (!key || !EVP_PKEY_is_a(key, "RSA")) {
        EVP_PKEY_free(key);
        return FAIL_NULL(
            error,
            "the App's private key is not an unencrypted RSA key in PEM; use the file that GitHub gave");
    }
    const char *const text = unsigned_token(arena, issuer, now);
    size_t length = (size_t)EVP_PKEY_get_size(key);
    unsigned char *const signature = arena_alloc(arena, length);
    EVP_MD_CTX *const signer = memory_checked(EVP_MD_CTX_new());
    const bool is_signed =
        EVP_DigestSignInit(signer, NULL, EVP_sha256(), NULL, key) == 1 &&
        EVP_DigestSign(signer, signature, &length, (const unsigned char *)text, strlen(text)) == 1;
    EVP_MD_CTX_free(signer);
    EVP_PKEY_free(key);
    ERR_clear_error();
    if (!is_signed)
        return FAIL_NULL(error, "OpenSSL cannot sign with the App's private key; make a new one at GitHub");
    return text_format(arena, "%s.%s", text, base64url(arena, signature, length));
}

bool jwt_is_current(int64_t signed_at, int64_t now)
{
    return now > signed_at - BACKDATING / 2 && now < signed_at + LIFETIME - MINUTE;
}
