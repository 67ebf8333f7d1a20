/* What the tests of several layers need. All that these make lasts for one test. */
#pragma once

#include <openssl/evp.h>

#include "base/json.h"
#include "unit.h"

/* Makes an empty temporary folder whose name starts so. */
const char *temporary_folder(const char *name);
const char *replaced(const char *text, const char *old, const char *new);
/* Ends the test if the text is not JSON. */
json_object *json_of(const char *text);
/* The same number below count for the same state, on every machine. */
size_t random_below(uint64_t *state, size_t count);

/* Frees the key when the test ends. */
EVP_PKEY *owned_key(EVP_PKEY *key);
/* The cipher may be NULL. */
const char *as_pem(EVP_PKEY *key, bool pkcs1, const EVP_CIPHER *cipher);
