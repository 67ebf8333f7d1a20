/* The RS256 token by which a GitHub App proves who it is. Pure. */
#pragma once

#include <openssl/types.h>

#include "base/error.h"

/* From an unencrypted RSA key in PEM, PKCS#1 or PKCS#8. Lives as long as the arena. */
EVP_PKEY *jwt_key_load(struct arena *arena, const char *pem, struct error *error);

/* now is by GitHub's clock. */
const char *jwt_sign(struct arena *arena, EVP_PKEY *key, const char *issuer, int64_t now,
                     struct error *error);
/* Whether GitHub still takes a token that was signed at that time, with room to spare. */
bool jwt_is_current(int64_t signed_at, int64_t now);
