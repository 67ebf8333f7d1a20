#include "config/credentials.h"

#include <event2/http.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "config/checks.h"

#define PUSH_SECRET_PREFIX "whsec_"

static const char *refuse(struct loader *loader, const struct node *node, const char *fault)
{
    loader_error(loader, node->place, "%s %s", node->name, fault);
    return NULL;
}

const char *credentials_check_secret(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern wrapped = {.source = "^\\s|\\s$|^([\"']).*\\1$"};
    if (strpbrk(node->text, "\r\n"))
        return refuse(loader, node, "holds more than one line; give each secret a file of its own");
    if (check_fits(&wrapped, node->text))
        loader_warn(loader, node->place,
                    "%s has spaces or quotes around it, which count as part of the secret", node->name);
    return node->text;
}

static const char *encoded_key(const char *secret)
{
    const size_t length = strlen(PUSH_SECRET_PREFIX);
    return strncmp(secret, PUSH_SECRET_PREFIX, length) == 0 ? secret + length : NULL;
}

const unsigned char *push_secret_key(struct arena *arena, const char *secret, size_t *length)
{
    const char *const encoded = encoded_key(secret);
    if (encoded)
        return base64_decode(arena, encoded, length);
    *length = strlen(secret);
    return (const unsigned char *)secret;
}

const char *credentials_check_push_secret(struct loader *loader, const struct node *node)
{
    /* OpenSSL would take padding in the middle, or nothing else. */
    static struct fixed_pattern base64 = {.source = "^[A-Za-z0-9+/]{2,}={0,2}\\z"};
    const char *const encoded = encoded_key(node->text);
    size_t length;
    if (encoded && !(check_fits(&base64, encoded) && push_secret_key(loader->scratch, node->text, &length)))
        return refuse(loader, node,
                      "starts with " PUSH_SECRET_PREFIX ", but what follows is not padded base64");
    if (encoded)
        texts_add(loader->scratch, &loader->secrets, encoded);
    return credentials_check_secret(loader, node);
}

const char *credentials_check_token(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern fits_a_header = {.source = "^[!-~]+\\z"};
    if (strchr("\"'", *node->text))
        return refuse(loader, node, "is in quotes; keep only the token itself");
    if (!check_fits(&fits_a_header, node->text))
        return refuse(loader, node,
                      "holds a space, a second line or a character beyond ASCII, which no token has");
    return node->text;
}

/* A post may quote a password without its URL, in either spelling. */
static void note_password(struct loader *loader, const char *url, struct fixed_pattern *place)
{
    struct span at[2];
    if (!pattern_fixed_finds(place, url, at, COUNT_OF(at)))
        return;
    const char *const written = text_slice(loader->arena, url + at[1].start, at[1].end - at[1].start);
    char *const decoded = memory_checked(evhttp_uridecode(written, false, NULL));
    texts_include(loader->scratch, &loader->secrets, written);
    texts_include(loader->scratch, &loader->secrets, text_copy(loader->arena, decoded));
    free(decoded);
}

const char *credentials_check_database_url(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern after_user = {.source = "^\\w+://[^:@/]*:([^@/]+)@"};
    static struct fixed_pattern in_query = {.source = "[?&]password=([^&]+)"};
    static struct fixed_pattern form = {.source = "^postgres(?:ql)?://\\S*\\z"};
    if (!check_fits(&form, node->text))
        return refuse(loader, node, "is not one line of the form postgresql://USER:PASSWORD@HOST/DATABASE");
    note_password(loader, node->text, &after_user);
    note_password(loader, node->text, &in_query);
    return node->text;
}

const char *credentials_check_app_id(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern app_or_client = {.source =
                                                     "^(?:[1-9][0-9]*|[A-Z][a-z][0-9][A-Za-z0-9.]+)\\z"};
    static struct fixed_pattern stray = {.source = "[^A-Za-z0-9.]"};
    struct span at;
    if (pattern_fixed_finds(&stray, node->text, &at, 1)) {
        loader_error(loader, node->place, "%s has a stray \"%.*s\" as character %zu", node->name,
                     (int)(at.end - at.start), node->text + at.start, at.start + 1);
        return NULL;
    }
    return check_form(loader, node, &app_or_client,
                      "the App's number or its client id (which starts with Iv)");
}

static struct key_fault {
    struct fixed_pattern sign;
    const char *fault;
} key_faults[] = {
    {{.source = "^\\s*[\"']"}, "is in quotes; keep only the key itself"},
    {{.source = "\\\\n"}, "has a literal \\n where its line ends should be"},
    /* Five dashes and a B, in base64. */
    {{.source = "^\\s*LS0tLS1C"}, "is encoded in base64; decode it first"},
    {{.source = "-----BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED"},
     "is encrypted; remove its passphrase with: openssl pkey -in FILE"},
    {{.source = "-----BEGIN OPENSSH|^ssh-"}, "is an SSH key, not the App's private key"},
    {{.source = "-----BEGIN [A-Z ]*PUBLIC KEY"}, "is a public key, not the App's private key"},
    {{.source = "-----BEGIN CERTIFICATE"}, "is a certificate, not the App's private key"},
    {{.source = "-----BEGIN [A-Z ]+----- *[A-Za-z0-9]"}, "has lost its line ends"},
    {{.source = "(?m)^[ \\t]+-----BEGIN "}, "is indented; each line must start at the margin"},
    {{.source = "(?s)\\A(?!.*-----BEGIN )"}, "is not a PEM key: it has no -----BEGIN line"},
    {{.source = "(?s)\\A(?!.*-----END )"}, "is cut short: it has no -----END line"},
};

static EVP_PKEY *parse_key(const char *pem)
{
    /* With a passphrase given, OpenSSL doesn't ask the terminal for one. */
    char no_passphrase[] = "";
    BIO *const input = memory_checked(BIO_new_mem_buf(pem, -1));
    EVP_PKEY *const key = PEM_read_bio_PrivateKey(input, NULL, NULL, no_passphrase);
    BIO_free(input);
    ERR_clear_error();
    return key;
}

const char *credentials_check_private_key(struct loader *loader, const struct node *node)
{
    EVP_PKEY *const key = parse_key(node->text);
    if (key) {
        const bool is_rsa = EVP_PKEY_is_a(key, "RSA");
        const char *const fault = text_format(loader->scratch, "is of type %s, but a GitHub App's key is RSA",
                                              text_or(EVP_PKEY_get0_type_name(key), "unknown"));
        EVP_PKEY_free(key);
        return is_rsa ? node->text : refuse(loader, node, fault);
    }
    for (size_t i = 0; i < COUNT_OF(key_faults); i++)
        if (check_fits(&key_faults[i].sign, node->text))
            return refuse(loader, node, key_faults[i].fault);
    return refuse(loader, node, "is damaged: OpenSSL can't read a private key from it");
}
