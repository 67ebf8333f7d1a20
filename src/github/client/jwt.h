/* The RS256 token by which a GitHub App proves who it is. Pure. */
#pragma once

#include "base/error.h"

/* pem is an unencrypted RSA key, PKCS#1 or PKCS#8. now is by GitHub's clock. */
const char *jwt_sign(struct arena *arena, const char *pem, const char *issuer, int64_t now,
                     struct error *error);
/* Whether GitHub still takes a token that was signed at that time, with room to spare. */
bool jwt_is_current(int64_t signed_at, int64_t now);
