/* Where settings come from: the defaults, then the environment, then tau.conf, as in TAU. */
#ifndef TARRY_BASE_SETTINGS_LOAD_H
#define TARRY_BASE_SETTINGS_LOAD_H

#include "base/settings/settings.h"

enum { SETTINGS_MAX_FILE = 1 << 20 };

struct settings_loader {
    struct settings *settings;
    /* For copies of texts, which are never freed. May return NULL. */
    void *(*allocate)(size_t size);
    /* Told of each bad value, near-miss name and setting that has no effect. */
    void (*complain)(const char *format, ...) __attribute__((format(printf, 1, 2)));
};

/* Reads the environment, then the first of $TAU_CONF, ./tau.conf and tau.conf beside `executable`
 * (which may be NULL). */
void settings_load(const struct settings_loader *loader, const char *executable);
/* Reads the KEY=value lines of a tau.conf. Changes `text`, which has room for one more byte,
 * and keeps pointers into it. */
void settings_read_text(const struct settings_loader *loader, const char *file, char *text, size_t size);

#endif
