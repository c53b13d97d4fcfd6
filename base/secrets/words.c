#include "base/secrets/words.h"

#include <string.h>

/* Names are compared by their ends, in lower case and without punctuation: PGPASSWORD, clientSecret. */
static const char secret_endings[] =
    "password passwd passphrase passcode secret token authorization cookie jwt bearer apikey accesskey "
    "secretkey privatekey accountkey licensekey encryptionkey masterkey signingkey sharedkey authkey appkey "
    "clientkey sessionkey subscriptionkey storagekey tokenvalue secretvalue secretstring "
    "secretkeybase accesssignature amzsignature dbpass userpass adminpass rootpass sshpass proxypass keypass "
    "storepass requirepass";
static const char ordinary_endings[] = "eostoken bostoken padtoken unktoken septoken clstoken masktoken "
                                       "pertoken starttoken endtoken stoptoken firsttoken lasttoken";
/* --no-password takes no value, and --max-token a number. */
static const char ordinary_starts[] = "no ask skip max min num n";
/* After "password", these say that the value is not one. */
static const char endings_of_others[] =
    "file path dir stdin env var fd cmd command prompt length len size count list policy type mode less s";

/* Starts that ordinary words do not have, and those that need a long stretch without punctuation too. */
static const char token_starts[] =
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxa- xoxb- xoxp- xoxs- xapp- "
    "sk-ant- sk-proj- sk_live_ sk_test_ rk_live_ dckr_pat_ pypi-age aizasy ya29. eyj";
static const char vague_token_starts[] = "sk- hf_ npm_ hvs.";
enum { AWS_KEY_ID = 20, SHORTEST_TOKEN = 20, SHORTEST_KEY = 8, SHORTEST_RANDOM = 16, LONGEST_COUNT = 5 };

static char lower(char c)
{
    return (char)('A' <= c && c <= 'Z' ? c - 'A' + 'a' : c);
}

enum anchor { WHOLE, AT_START, AT_END };

static bool matches(const char *word, size_t length, enum anchor anchor, const char *list)
{
    for (size_t listed; (listed = strcspn(list, " ")); list += listed + (list[listed] == ' ')) {
        if (listed > length || (anchor == WHOLE && listed < length))
            continue;
        const char *part = anchor == AT_END ? word + length - listed : word;
        size_t same = 0;
        while (same < listed && lower(part[same]) == list[same])
            same++;
        if (same == listed)
            return true;
    }
    return false;
}

bool secret_word_is(const char *word, size_t length, const char *list)
{
    return matches(word, length, WHOLE, list);
}

static size_t stretch_at(const char *text, const char *end)
{
    size_t length = 0;
    while (text + length < end && secret_is_alphanumeric(text[length]))
        length++;
    return length;
}

static size_t longest_stretch(const char *text, size_t length)
{
    size_t longest = 0;
    for (size_t at = 0, stretch; at < length; at += stretch + 1)
        if ((stretch = stretch_at(text + at, text + length)) > longest)
            longest = stretch;
    return longest;
}

static size_t digits_in(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += secret_is_digit(text[i]);
    return count;
}

enum secrecy secret_name_says(const char *name, size_t length, bool is_assigned)
{
    const char *end = name + length;
    while (name < end && !secret_is_alphanumeric(*name))
        name++;
    while (name < end && (secret_is_digit(end[-1]) || !secret_is_alphanumeric(end[-1])))
        end--;
    const char *last = end;
    while (name < last && secret_is_alphanumeric(last[-1]))
        last--;
    char plain[SECRET_GLANCE];
    size_t size = 0, last_length = (size_t)(end - last);
    for (const char *at = end - name > SECRET_GLANCE ? end - SECRET_GLANCE : name; at < end; at++)
        if (secret_is_alphanumeric(*at))
            plain[size++] = lower(*at);

    if (matches(name, stretch_at(name, end), WHOLE, ordinary_starts) ||
        matches(plain, size, AT_END, ordinary_endings))
        return SECRET_NEVER;
    if (matches(plain, size, AT_END, secret_endings) ||
        (is_assigned && memmem(plain, size, "password", strlen("password")) &&
         !matches(plain, size, AT_END, endings_of_others)))
        return SECRET_ALWAYS;
    if (matches(plain, size, AT_END, "credential credentials creds") ||
        ((is_assigned || last == name) && matches(last, last_length, WHOLE, "pass pwd")))
        return SECRET_UNLESS_DULL;
    if (matches(last, last_length, WHOLE, "key auth sig signature pat pw pass pwd"))
        return last == name ? SECRET_IF_LONG : SECRET_IF_RANDOM;
    return SECRET_NEVER;
}

bool secret_value_fits(enum secrecy secrecy, const char *value, size_t length)
{
    length = length < SECRET_GLANCE ? length : SECRET_GLANCE;
    size_t digits = digits_in(value, length);
    bool is_path = matches(value, length, AT_START, "/ ./ ../ ~/") ||
                   matches(value, length, AT_END, ".pem .key .json .txt .pub");
    bool is_count = length <= LONGEST_COUNT && digits + (memchr(value, '.', length) != NULL) == length;
    switch (secrecy) {
    case SECRET_IF_RANDOM:
        return !is_path && digits && longest_stretch(value, length) >= SHORTEST_RANDOM;
    case SECRET_IF_LONG:
        return !is_path && length >= SHORTEST_KEY;
    case SECRET_UNLESS_DULL:
        return !is_path && !is_count;
    default:
        return secrecy == SECRET_ALWAYS && length;
    }
}

bool secret_is_token(const char *word, size_t length)
{
    if (length == AWS_KEY_ID && matches(word, length, AT_START, "akia asia"))
        return longest_stretch(word, length) == length;
    return length >= SHORTEST_TOKEN && (matches(word, length, AT_START, token_starts) ||
                                        (matches(word, length, AT_START, vague_token_starts) &&
                                         longest_stretch(word, length) >= SHORTEST_TOKEN));
}
