#include "config/secrets.h"

#include <event2/http.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "config/checks.h"

enum {
    LARGEST_SECRET = 64 * 1024
};

void secrets_refuse_inline(struct loader *loader, const struct setting *setting, const struct node *node)
{
    LOADER_ERROR(loader, node->place,
                 "a secret must not stand in the config; name a file that holds it in %s_file, or a variable "
                 "in %s_env",
                 setting->name, setting->name);
}

static const struct node *source_by(struct loader *loader, const struct node *group, const char *name,
                                    const char *way)
{
    return node_member(group, text_format(loader->scratch, "%s_%s", name, way));
}

const struct node *secrets_source(struct loader *loader, const struct node *group, const char *name)
{
    const struct node *const file = source_by(loader, group, name, "file");
    return file ? file : source_by(loader, group, name, "env");
}

static bool names_a_source(struct loader *loader, const struct setting *setting, const struct node *item,
                           bool is_file)
{
    static struct fixed_pattern credential = {
        .source = "^(?:whsec_|gh[pousr]_|github_pat_)[\\w+/=]{20,}$|-----BEGIN "};
    static struct fixed_pattern variable = {.source = "^[A-Za-z_]\\w*\\z"};
    if (item->type != NODE_STRING || !*item->text)
        node_refuse(loader, item, is_file ? "a file's name" : "a variable's name");
    else if (PATTERN_FITS(&credential, item->text))
        secrets_refuse_inline(loader, setting, item);
    else if (!is_file && !PATTERN_FITS(&variable, item->text))
        node_error(loader, item, "takes a variable's name: letters, digits and _, without a $");
    else
        return true;
    return false;
}

/* The service may lack the right to read the file, so a systemd credential of the same name comes first. */
static const char *locate(struct loader *loader, const char *name)
{
    const char *const folder = getenv("CREDENTIALS_DIRECTORY");
    const char *const copy = text_empty(folder) ? NULL : text_format(loader->arena, "%s/%s", folder, name);
    if (copy && !strchr(name, '/') && access(copy, F_OK) == 0)
        return copy;
    return loader_path(loader, loader->config->path, name);
}

static char *read_source(struct loader *loader, const char *name, bool is_file, struct error *error)
{
    if (!is_file)
        return getenv(name) ? text_copy(loader->arena, getenv(name))
                            : FAIL_NULL(error, "the variable %s is not set", name);
    const char *const path = locate(loader, name);
    loader_note_file(loader, path);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL_NULL(error, "%s is %s", path,
                         S_ISDIR(status.st_mode) ? "a directory, not a file" : "not a regular file");
    return file_read_text(loader->arena, path, LARGEST_SECRET, error);
}

static const char *fetch(struct loader *loader, const struct setting *setting, const struct node *item,
                         bool is_file)
{
    struct error error;
    char *const secret = read_source(loader, item->text, is_file, &error);
    if (!secret) {
        LOADER_ERROR(loader, item->place, "%s: %s", item->name, error.message);
        return NULL;
    }
    for (size_t length = strlen(secret); length && strchr("\r\n", secret[length - 1]);)
        secret[--length] = '\0';
    const struct node found = {.type = NODE_STRING,
                               .name = text_format(loader->scratch, "%s \"%s\"", item->name, item->text),
                               .place = item->place,
                               .text = secret};
    if (!secret[strspn(secret, " \t")])
        return node_error(loader, &found, "is empty");
    texts_add(loader->scratch, &loader->secrets, secret);
    return setting->check(loader, &found);
}

/* Takes the place of a secret that is not needed, so that a config loaded without it lets nobody in. */
static const char *random_secret(struct loader *loader)
{
    return digest_hex(loader->arena, digest_random(), 64);
}

void secrets_read(struct loader *loader, const struct setting *setting, const struct node *group, void *value)
{
    const bool is_needed = loader->needs == CONFIG_STORE_ONLY ? setting->check == secrets_check_database_url
                                                              : loader->needs != CONFIG_RULES_ONLY;
    const struct node *const file = source_by(loader, group, setting->name, "file");
    const struct node *const variable = source_by(loader, group, setting->name, "env");
    const struct node *const source = file ? file : variable;
    const struct nodes items = node_items(source);
    struct texts secrets = {0};
    if (file && variable) {
        LOADER_ERROR(loader, variable->place, "%s and %s are both set; keep one", file->name, variable->name);
    } else if (source && (!items.count || (setting->type == SETTING_SECRET && items.count > 1))) {
        node_error(loader, source, "must name %s", items.count ? "only one source" : "a source");
    } else if (source) {
        ARRAY_EACH (item, &items) {
            if (!names_a_source(loader, setting, item, file) ||
                (setting->github_credential && loader->needs != CONFIG_ALL))
                continue;
            const char *const secret = is_needed ? fetch(loader, setting, item, file) : random_secret(loader);
            if (secret)
                texts_add(loader->arena, &secrets, secret);
        }
    } else if (setting->required && !is_needed) {
        texts_add(loader->arena, &secrets, random_secret(loader));
    } else if (setting->required && !node_member(group, setting->name)) {
        LOADER_ERROR(loader, group->place, "%s_file or %s_env is required in %s", setting->name,
                     setting->name, group->name);
    }

    if (setting->type == SETTING_SECRETS)
        *(struct texts *)value = secrets;
    else if (secrets.count)
        *(const char **)value = secrets.items[0];
}

const char *secrets_check_plain(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern wrapped = {.source = "^\\s|\\s$|^([\"']).*\\1$"};
    if (strpbrk(node->text, "\r\n"))
        return node_error(loader, node, "holds more than one line; give each secret a file of its own");
    if (PATTERN_FITS(&wrapped, node->text))
        LOADER_WARN(loader, node->place,
                    "%s has spaces or quotes around it, which count as part of the secret", node->name);
    return node->text;
}

const char *secrets_check_push(struct loader *loader, const struct node *node)
{
    /* OpenSSL alone would accept padding in the middle, or a text that is only padding. */
    static struct fixed_pattern base64 = {.source = "^[A-Za-z0-9+/]{2,}={0,2}\\z"};
    const char *const encoded = text_after(node->text, PUSH_SECRET_PREFIX);
    if (encoded && !(PATTERN_FITS(&base64, encoded) && base64_decode(loader->scratch, encoded, &(size_t){0})))
        return node_error(loader, node,
                          "starts with " PUSH_SECRET_PREFIX ", but what follows is not padded base64");
    if (encoded)
        texts_add(loader->scratch, &loader->secrets, encoded);
    return secrets_check_plain(loader, node);
}

const char *secrets_check_token(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern fits_a_header = {.source = "^[!-~]+\\z"};
    if (strchr("\"'", *node->text))
        return node_error(loader, node, "is in quotes; keep only the token itself");
    if (!PATTERN_FITS(&fits_a_header, node->text))
        return node_error(loader, node,
                          "holds a space, a second line or a character beyond ASCII, which no token has");
    return node->text;
}

/* A post may quote a password without its URL, in either spelling. */
static void note_password(struct loader *loader, const char *url, struct fixed_pattern *place)
{
    const char *const written = pattern_group(loader->arena, place, url, 1);
    if (!written)
        return;
    char *const decoded = memory_checked(evhttp_uridecode(written, false, NULL));
    texts_include(loader->scratch, &loader->secrets, written);
    texts_include(loader->scratch, &loader->secrets, text_copy(loader->arena, decoded));
    free(decoded);
}

const char *secrets_check_database_url(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern after_user = {.source = "^\\w+://[^:@/]*:([^@/]+)@"};
    static struct fixed_pattern in_query = {.source = "[?&]password=([^&]+)"};
    static struct fixed_pattern form = {.source = "^postgres(?:ql)?://\\S*\\z"};
    if (!PATTERN_FITS(&form, node->text))
        return node_error(loader, node,
                          "is not one line of the form postgresql://USER:PASSWORD@HOST/DATABASE");
    note_password(loader, node->text, &after_user);
    note_password(loader, node->text, &in_query);
    return node->text;
}

const char *secrets_check_chat_url(struct loader *loader, const struct node *node)
{
    /* Slack and Mattermost end the path with the key, and Google Chat has it in the query. */
    static struct fixed_pattern in_path = {.source = "/([\\w-]{20,})/?(?:\\?|\\z)"};
    static struct fixed_pattern in_query = {.source = "[?&]token=([^&]{20,})"};
    if (!secrets_check_token(loader, node) || !check_url(loader, node))
        return NULL;
    note_password(loader, node->text, &in_path);
    note_password(loader, node->text, &in_query);
    return node->text;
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

const char *secrets_check_private_key(struct loader *loader, const struct node *node)
{
    EVP_PKEY *const key = private_key_read(node->text);
    if (key) {
        const bool is_rsa = EVP_PKEY_is_a(key, "RSA");
        const char *const fault = text_format(loader->scratch, "is of type %s, but a GitHub App's key is RSA",
                                              text_or(EVP_PKEY_get0_type_name(key), "unknown"));
        EVP_PKEY_free(key);
        return is_rsa ? node->text : node_error(loader, node, "%s", fault);
    }
    for (size_t i = 0; i < COUNT_OF(key_faults); i++)
        if (PATTERN_FITS(&key_faults[i].sign, node->text))
            return node_error(loader, node, "%s", key_faults[i].fault);
    return node_error(loader, node, "is damaged: OpenSSL can't read a private key from it");
}
