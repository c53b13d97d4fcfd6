#include "base/settings/settings.h"

#include "base/macros.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct setting setting_table[] = {
#define SETTING(field, name, type, initial, flag, help) \
    {name, initial, flag, help, SETTING_##type, offsetof(struct settings, field)},
#define IGNORED(name, why)
#include "base/settings/settings.def"
};

const size_t setting_count = COUNT_OF(setting_table);

int setting_read_switch(const char *text)
{
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return (int)(i % 2);
    return -1;
}

static bool is_one_of(const char *value, const char *const *words)
{
    while (*words && strcasecmp(value, *words) != 0)
        words++;
    return *words != NULL;
}

static const char *check_text(const struct setting *setting, const char *value)
{
    static const char *const formats[] = {"profile", "merged", "none", NULL};
    static const char *const storages[] = {"auto", "mapped", "snapshots", NULL};
    if (setting->offset == offsetof(struct settings, profile_format) && !is_one_of(value, formats))
        return "profile, merged or none";
    if (setting->offset == offsetof(struct settings, storage) && !is_one_of(value, storages))
        return "auto, mapped or snapshots";
    if (setting->offset == offsetof(struct settings, throttle) && *value && setting_read_switch(value) < 0)
        return "on or off";
    return NULL;
}

const char *setting_store(struct settings *settings, const struct setting *setting, const char *value)
{
    void *field = (char *)settings + setting->offset;
    if (setting->type == SETTING_SWITCH) {
        int on = setting_read_switch(value);
        if (on < 0)
            return "on or off";
        *(setting_SWITCH *)field = on;
    } else if (setting->type == SETTING_COUNT) {
        char *end;
        errno = 0;
        long count = strtol(value, &end, 10);
        if (end == value || *end || errno || (count < 0 && strcmp(value, setting->initial) != 0))
            return "a whole number";
        *(setting_COUNT *)field = count;
    } else {
        const char *expected = check_text(setting, value);
        if (expected)
            return expected;
        *(setting_TEXT *)field = value;
    }
    return NULL;
}
