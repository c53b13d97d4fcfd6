/* The KEY=value lines of tau.conf. */
#include "base/settings/load.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 1, 2))) static void complain(const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct settings settings;
    char *text = malloc(size + 1);
    if (!text)
        return 0;
    memcpy(text, data, size);
    settings_set_defaults(&settings);
    settings_read_text(&(struct settings_loader){&settings, malloc, complain}, "tau.conf", text, size);
    if (settings.callpath_depth < 0 || !strlen(settings.profile_dir))
        abort();
    free(text);
    return 0;
}
