#include "base/settings/settings.h"

#include "base/macros.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

const struct setting setting_table[] = {
#define SETTING(field, name, type, initial, flag, help, ...) \
    {name,                                                   \
     initial,                                                \
     flag,                                                   \
     help,                                                   \
     SETTING_##type,                                         \
     offsetof(struct settings, field),                       \
     (const struct setting_word[]){__VA_ARGS__{0}}},
#define WORD(constant, word) {#word, constant},
#define IGNORED(name, why)
#include "base/settings/settings.def"
};

const size_t setting_count = COUNT_OF(setting_table);

const struct setting *setting_named(const char *name)
{
    FOR_EACH_SETTING (setting)
        if (strcmp(setting->name, name) == 0)
            return setting;
    return NULL;
}

int setting_counter_index(const char *name, size_t length)
{
    static const char stem[] = "COUNTER";
    const char *digits = starts_with(name, stem) ? name + strlen(stem) : "";
    char *end = NULL;
    long number = *digits >= '1' && *digits <= '9' ? strtol(digits, &end, 10) : 0;
    return end == name + length && number <= SETTINGS_MAX_COUNTERS ? (int)number - 1 : -1;
}

bool settings_concern(const char *entry)
{
    size_t length = strcspn(entry, "=");
    return starts_with(entry, "TAU_") || starts_with(entry, "TARRY_") ||
           is_listed_n(entry, length, "PROFILEDIR PROFILE_DIR TRACEDIR") ||
           setting_counter_index(entry, length) >= 0;
}

int setting_read_switch(const char *text)
{
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return (int)(i % 2);
    return -1;
}

static const char *store_choice(setting_CHOICE *field, const struct setting_word *words, const char *value,
                                struct setting_text *room)
{
    char *end = room->text;
    for (const struct setting_word *word = words; word->text; word++) {
        if (strcasecmp(value, word->text) == 0) {
            *field = word->value;
            return NULL;
        }
        end = stpcpy(stpcpy(end, word == words ? "" : word[1].text ? ", " : " or "), word->text);
    }
    return room->text;
}

static const char *store_count(setting_COUNT *field, const struct setting *setting, const char *value)
{
    char *end;
    errno = 0;
    long count = strtol(value, &end, 10);
    if (end == value || *end || errno || (count < 0 && strcmp(value, setting->initial) != 0))
        return "a whole number";
    *field = count;
    return NULL;
}

enum { SECOND = 1000000000, MOST_SECONDS = 1000000000 };

/* Not strtod, whose decimal point follows the program's locale. */
static const char *store_seconds(setting_SECONDS *field, const char *value)
{
    int64_t whole = 0, fraction = 0;
    const char *at = value;
    for (; *at >= '0' && *at <= '9' && whole < MOST_SECONDS; at++)
        whole = whole * 10 + *at - '0';
    if (*at == '.')
        for (int64_t unit = SECOND / 10; *++at >= '0' && *at <= '9'; unit /= 10)
            fraction += (*at - '0') * unit;
    if (*at || whole >= MOST_SECONDS || !strpbrk(value, "0123456789"))
        return "seconds, such as 30 or 0.5";
    *field = whole * SECOND + fraction;
    return NULL;
}

static const char *write_seconds(setting_SECONDS time, struct setting_text *room)
{
    char *end = room->text + snprintf(room->text, sizeof room->text, "%" PRId64 ".%09" PRId64, time / SECOND,
                                      time % SECOND);
    while (end[-1] == '0')
        end--;
    end[end[-1] == '.' ? -1 : 0] = '\0';
    return room->text;
}

const char *setting_store(struct settings *settings, const struct setting *setting, const char *value,
                          struct setting_text *room)
{
    void *field = (char *)settings + setting->offset;
    int on = setting_read_switch(value);
    switch (setting->type) {
    case SETTING_SWITCH:
        if (on < 0)
            return "on or off";
        *(setting_SWITCH *)field = on;
        return NULL;
    case SETTING_OVERRIDE:
        if (on < 0 && *value)
            return "on or off";
        *(setting_OVERRIDE *)field = on;
        return NULL;
    case SETTING_COUNT:
        return store_count(field, setting, value);
    case SETTING_SECONDS:
        return store_seconds(field, value);
    case SETTING_CHOICE:
        return store_choice(field, setting->words, value, room);
    default:
        *(setting_TEXT *)field = value;
        return NULL;
    }
}

void settings_set_defaults(struct settings *settings)
{
    *settings = (struct settings){0};
    FOR_EACH_SETTING (setting)
        setting_store(settings, setting, setting->initial, &(struct setting_text){0});
}

const char *setting_value(const struct settings *settings, const struct setting *setting,
                          struct setting_text *room)
{
    static const char *const positions[] = {"", "off", "on"};
    const void *field = (const char *)settings + setting->offset;
    const struct setting_word *word = setting->words;
    switch (setting->type) {
    case SETTING_SWITCH:
        return positions[1 + *(const setting_SWITCH *)field];
    case SETTING_OVERRIDE:
        return positions[1 + *(const setting_OVERRIDE *)field];
    case SETTING_COUNT:
        snprintf(room->text, sizeof room->text, "%ld", *(const setting_COUNT *)field);
        return room->text;
    case SETTING_SECONDS:
        return write_seconds(*(const setting_SECONDS *)field, room);
    case SETTING_CHOICE:
        while (word->text && word->value != *(const setting_CHOICE *)field)
            word++;
        return word->text;
    default:
        return *(const setting_TEXT *)field;
    }
}
