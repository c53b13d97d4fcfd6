/* The table of settings.def, for code that lists settings or checks their values. */
#ifndef TARRY_BASE_SETTINGS_SETTINGS_H
#define TARRY_BASE_SETTINGS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>

enum setting_type { SETTING_SWITCH, SETTING_COUNT, SETTING_TEXT };

typedef bool setting_SWITCH;
typedef long setting_COUNT;
typedef const char *setting_TEXT;

struct settings {
#define SETTING(field, name, type, initial, flag, help) setting_##type field;
#define IGNORED(name, why)
#include "base/settings/settings.def"
#undef SETTING
#undef IGNORED
};

struct setting {
    const char *name, *initial, *flag, *help;
    enum setting_type type;
    size_t offset; /* in struct settings */
};

extern const struct setting setting_table[];
extern const size_t setting_count;

/* 1 for "1", "on", "yes" or "true" in any case, 0 for their opposites, else -1. */
int setting_read_switch(const char *text);

/* Stores the value, keeping a pointer to it if it is text.
 * Returns NULL, or what was expected instead, such as "a whole number". */
const char *setting_store(struct settings *settings, const struct setting *setting, const char *value);

/* What the launchers tell the library. These are no settings for users. */
#define LAUNCH_PID_VARIABLE "TARRY_LAUNCH_PID" /* the process that the user asked to measure */
#define LAUNCH_JOB_VARIABLE "TARRY_LAUNCH_JOB" /* random; set once for all ranks, when it can be */
#define PARENT_VARIABLE "TARRY_LAUNCH_PARENT"  /* from a measured process to its children */

#endif
