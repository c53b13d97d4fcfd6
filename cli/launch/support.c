#include "cli/launch/support.h"

#include "base/launchers.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((format(printf, 1, 0))) static void say_list(const char *format, va_list arguments)
{
    char text[2 * PATH_MAX];
    vsnprintf(text, sizeof text, format, arguments);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
}

#define SAY(format)                  \
    do {                             \
        va_list arguments;           \
        va_start(arguments, format); \
        say_list(format, arguments); \
        va_end(arguments);           \
    } while (0)

void say(const char *format, ...)
{
    SAY(format);
}

void fail(const char *format, ...)
{
    SAY(format);
    exit(EXIT_ERROR);
}

void say_once(const char *format, ...)
{
    if (launch_place().rank <= 0)
        SAY(format);
}

static void *checked(void *memory)
{
    if (!memory)
        fail("out of memory");
    return memory;
}

void *allocate(size_t size)
{
    return checked(calloc(1, size));
}

char *text_of(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

const char *after(const char *text, const char *start)
{
    return starts_with(text, start) ? text + strlen(start) : NULL;
}

const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *own_path(void)
{
    static char path[PATH_MAX];
    if (!*path && readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        fail("cannot tell where Tarry is installed: /proc/self/exe: %s", strerror(errno));
    return path;
}

char *installed(const char *relative)
{
    const char *path = own_path(), *name = strrchr(path, '/');
    const char *bin = memrchr(path, '/', (size_t)(name - path));
    return text_of("%.*s/%s", bin ? (int)(bin - path) : 0, path, relative);
}

bool is_installed(const char *relative)
{
    char *path = installed(relative);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

void words_add(struct words *words, const char *word)
{
    /* Doubles at each power of two. */
    if (!(words->count & (words->count + 1)))
        words->items = checked(reallocarray(words->items, 2 * (words->count + 1), sizeof *words->items));
    words->items[words->count++] = (char *)word;
    words->items[words->count] = NULL;
}

void words_add_all(struct words *words, char *const *more)
{
    while (more && *more)
        words_add(words, *more++);
}

void words_split(struct words *words, const char *text)
{
    static const char blanks[] = " \t\r\n";
    for (text += strspn(text, blanks); *text; text += strspn(text, blanks)) {
        char *word = allocate(strlen(text) + 1), *end = word, quote = '\0';
        for (; *text && (quote || !strchr(blanks, *text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? '\0' : *text;
            else
                *end++ = *text == '\\' && quote != '\'' && text[1] ? *++text : *text;
        }
        words_add(words, word);
    }
}

static void print_word(FILE *file, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, file);
        return;
    }
    putc('\'', file);
    for (; *word; word++)
        *word == '\'' ? fputs("'\\''", file) : putc(*word, file);
    putc('\'', file);
}

char *words_quoted(char *const *words)
{
    char *text = NULL;
    size_t size;
    FILE *file = checked(open_memstream(&text, &size));
    for (; words && *words; words++) {
        print_word(file, *words);
        if (words[1])
            putc(' ', file);
    }
    fclose(file);
    return checked(text);
}

void become(const char *path, char *const *command)
{
    fflush(NULL);
    execvp(path, command);
    int error = errno;
    fail("cannot run %s: %s", path,
         error == ENOENT && strchr(path, '/') && access(path, F_OK) == 0 ? "its interpreter was not found"
                                                                         : strerror(error));
}
