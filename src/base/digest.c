#include "base/digest.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* OpenSSL's one-call forms look the algorithm up each time, which costs more than hashing a post. */
static EVP_MD *sha256;
static EVP_MAC_CTX *hmac_sha256;
static pthread_once_t fetched = PTHREAD_ONCE_INIT;

static void must(int succeeded)
{
    if (succeeded != 1)
        abort();
}

static void fetch_algorithms(void)
{
    char name[] = "SHA256";
    sha256 = memory_checked(EVP_MD_fetch(NULL, name, NULL));
    EVP_MAC *const hmac = memory_checked(EVP_MAC_fetch(NULL, "HMAC", NULL));
    hmac_sha256 = memory_checked(EVP_MAC_CTX_new(hmac));
    EVP_MAC_free(hmac);
    const OSSL_PARAM with_sha256[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, name, 0),
                                      OSSL_PARAM_construct_end()};
    /* Only a keyed context can be copied. */
    must(EVP_MAC_init(hmac_sha256, (const unsigned char *)name, sizeof name, with_sha256));
}

struct digest digest_sha256(const void *bytes, size_t length)
{
    pthread_once(&fetched, fetch_algorithms);
    struct digest digest;
    must(EVP_Digest(bytes, length, digest.bytes, NULL, sha256, NULL));
    return digest;
}

struct digest digest_hmac(const void *key, size_t key_length, const void *bytes, size_t length)
{
    pthread_once(&fetched, fetch_algorithms);
    struct digest digest;
    EVP_MAC_CTX *const context = memory_checked(EVP_MAC_CTX_dup(hmac_sha256));
    must(EVP_MAC_init(context, key, key_length, NULL));
    must(EVP_MAC_update(context, bytes, length));
    must(EVP_MAC_final(context, digest.bytes, NULL, DIGEST_SIZE));
    EVP_MAC_CTX_free(context);
    return digest;
}

struct digest digest_random(void)
{
    struct digest digest;
    must(RAND_bytes(digest.bytes, DIGEST_SIZE));
    return digest;
}

char *digest_hex(struct arena *arena, struct digest digest, size_t digits)
{
    char *const hex = arena_alloc(arena, digits + 1);
    for (size_t i = 0; i < digits; i++)
        hex[i] = "0123456789abcdef"[digest.bytes[i / 2] >> (i % 2 ? 0 : 4) & 0xF];
    return hex;
}

char *digest_of_text(struct arena *arena, const char *text, size_t digits)
{
    return digest_hex(arena, digest_sha256(text, strlen(text)), digits);
}

int64_t digest_number(struct digest digest)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < sizeof bits; i++)
        bits = bits << 8 | digest.bytes[i];
    return (int64_t)(bits >> 1) | 1;
}

bool digest_same_secret(const char *a, const char *b)
{
    const struct digest of_a = digest_sha256(a, strlen(a)), of_b = digest_sha256(b, strlen(b));
    return CRYPTO_memcmp(of_a.bytes, of_b.bytes, DIGEST_SIZE) == 0;
}

EVP_PKEY *private_key_read(const char *pem)
{
    /* With no passphrase at all, OpenSSL would ask for one on the terminal. */
    char passphrase[] = "";
    BIO *const source = memory_checked(BIO_new_mem_buf(pem, -1));
    EVP_PKEY *const key = PEM_read_bio_PrivateKey(source, NULL, NULL, passphrase);
    BIO_free(source);
    ERR_clear_error();
    return key;
}

char *base64_encode(struct arena *arena, const void *bytes, size_t length)
{
    unsigned char *const text = arena_alloc(arena, (length + 2) / 3 * 4 + 1);
    EVP_EncodeBlock(text, bytes, (int)length);
    return (char *)text;
}

unsigned char *base64_decode(struct arena *arena, const char *text, size_t *length)
{
    const size_t text_length = strlen(text);
    unsigned char *const bytes = arena_alloc(arena, text_length + 1);
    const int decoded = EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)text_length);
    if (decoded <= 0)
        return NULL;
    /* OpenSSL counts the padding as bytes. */
    *length = (size_t)decoded - (text[text_length - 1] == '=') - (text[text_length - 2] == '=');
    return bytes;
}
