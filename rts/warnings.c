#include "rts/warnings.h"

#include "format/checksum.h"
#include "rts/background.h"
#include "rts/clock.h"
#include "rts/files.h"
#include "rts/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST = 600, MOST_KEPT = 64, MOST_PRINTED = 20, PRINTING_RANKS = 64 };

/* Static, so that there is room to say that memory ran out. */
static char texts[MOST_KEPT][LONGEST];
static unsigned count, kept, printed;
static void (*keeper)(const char *text);
static struct stat first_stderr;

void rts_note_stderr(void)
{
    fstat(STDERR_FILENO, &first_stderr);
}

void rts_say(const char *text)
{
    RTS_OWN_WORK;
    struct stat now;
    char line[LONGEST + 16];
    int length = snprintf(line, sizeof line, "tarry: %.*s\n", LONGEST, text);
    if (fstat(STDERR_FILENO, &now) == 0 && now.st_dev == first_stderr.st_dev &&
        now.st_ino == first_stderr.st_ino)
        while (write(STDERR_FILENO, line, (size_t)length) < 0 && errno == EINTR)
            continue;
}

/* Ranks that have the same thing to say race to create a file, and the winner says it. */
static bool is_my_turn(const char *text)
{
    if (rts_identity.world_size <= 1)
        return true;
    if (rts_identity.rank >= PRINTING_RANKS)
        return false;
    RTS_OWN_WORK;
    char path[PATH_MAX];
    struct stat claim;
    uint64_t hash = XXH3_64bits_withSeed(text, strlen(text), rts_identity.job);
    if (!rts_settings.profile || !rts_data_path(path, sizeof path, "notes/%" PRIx64 ".said", hash))
        return rts_identity.rank == 0;
    int file = rts_create(path, O_WRONLY | O_EXCL);
    if (file >= 0)
        return close(file) == 0;
    bool by_this_run = errno == EEXIST && stat(path, &claim) == 0 && rts_identity.job &&
                       claim.st_mtime + 60 > rts_clock_origin().realtime_ns / 1000000000;
    return !by_this_run && rts_identity.rank == 0;
}

static void keep_warnings(void)
{
    RTS_LOCKED;
    while (keeper && kept < count)
        keeper(texts[kept++]);
}

void rts_print_warnings(void)
{
    RTS_LOCKED;
    while (printed < count && !rts_is_background_thread()) {
        const char *text =
            printed < MOST_PRINTED ? texts[printed] : "there are more warnings; tarry report shows them";
        if (printed++ <= MOST_PRINTED && is_my_turn(text))
            rts_say(text);
    }
}

void rts_keep_warnings(void (*keep)(const char *text))
{
    RTS_LOCKED;
    keeper = keep;
    keep_warnings();
    if (keep)
        rts_print_warnings();
}

void rts_warn(const char *format, ...)
{
    RTS_LOCKED;
    if (count == MOST_KEPT)
        return;
    char *text = texts[count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, LONGEST, count < MOST_KEPT - 1 ? format : "later warnings were not kept", arguments);
    va_end(arguments);
    for (char *byte = text; *byte; byte++)
        if ((unsigned char)*byte < ' ' || *byte == 0x7f)
            *byte = '?';
    for (unsigned i = 0; i < count; i++)
        if (strcmp(texts[i], text) == 0)
            return;
    count++;
    rts_keep_warnings(keeper);
}
