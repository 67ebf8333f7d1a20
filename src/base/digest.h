/* SHA-256, HMAC, keys, base64 and randomness, by OpenSSL. Safe on any thread. */
#pragma once

#include "base/memory.h"

enum {
    DIGEST_SIZE = 32
};

struct digest {
    unsigned char bytes[DIGEST_SIZE];
};

struct digest digest_sha256(const void *bytes, size_t length);
struct digest digest_hmac(const void *key, size_t key_length, const void *bytes, size_t length);
struct digest digest_random(void);
/* The first digits of the digest in lower-case hex; there are 64. */
char *digest_hex(struct arena *arena, struct digest digest, size_t digits);
char *digest_of_text(struct arena *arena, const char *text, size_t digits);
/* Its first bits, as a positive number. */
int64_t digest_number(struct digest digest);
/* Whether two secrets are equal, in a time that tells nothing about either. */
bool digest_same_secret(const char *a, const char *b);

/* An unencrypted key in PEM, which the caller frees; or NULL. */
struct evp_pkey_st *private_key_read(const char *pem);

char *base64_encode(struct arena *arena, const void *bytes, size_t length);
/* NULL if the text is not padded base64. */
unsigned char *base64_decode(struct arena *arena, const char *text, size_t *length);
