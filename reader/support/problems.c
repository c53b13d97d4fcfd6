#include "reader/support/problems.h"

#include "reader/support/readable.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PRINTED = 10 };

struct problems {
    pthread_mutex_t lock;
    GArray *list;
    GHashTable *texts;
};

struct problems *problems_new(void)
{
    struct problems *problems = g_new0(struct problems, 1);
    pthread_mutex_init(&problems->lock, NULL);
    problems->list = g_array_new(false, false, sizeof(struct problem));
    problems->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return problems;
}

void problems_free(struct problems *problems)
{
    pthread_mutex_destroy(&problems->lock);
    g_array_unref(problems->list);
    g_hash_table_unref(problems->texts);
    g_free(problems);
}

G_GNUC_PRINTF(1, 0) static char *printable_message(const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    return text_printable(message);
}

void problems_add(struct problems *problems, enum problem_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct problem problem = {kind, printable_message(format, arguments)};
    va_end(arguments);
    pthread_mutex_lock(&problems->lock);
    if (g_hash_table_contains(problems->texts, problem.text)) {
        g_free(problem.text);
    } else {
        g_hash_table_add(problems->texts, problem.text);
        g_array_append_val(problems->list, problem);
    }
    pthread_mutex_unlock(&problems->lock);
}

static int compare_problems(const void *left, const void *right)
{
    const struct problem *a = left, *b = right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strverscmp(a->text, b->text);
}

const struct problem *problems_list(struct problems *problems, size_t *count)
{
    g_array_sort(problems->list, compare_problems);
    *count = problems->list->len;
    return (const void *)problems->list->data;
}

bool problems_leave_gaps(struct problems *problems)
{
    size_t count;
    const struct problem *list = problems_list(problems, &count);
    return count && list[0].kind <= PROBLEM_MISSING_RANKS;
}

void problems_print(struct problems *problems, const char *command)
{
    size_t count;
    const struct problem *list = problems_list(problems, &count);
    fflush(stdout);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && list[end].kind == list[first].kind; end++)
            if (end - first < MOST_PRINTED)
                fprintf(stderr, "%s: %s\n", command, list[end].text);
        if (end - first > MOST_PRINTED)
            fprintf(stderr, "%s: and %zu more like these\n", command, end - first - MOST_PRINTED);
    }
    if (problems_leave_gaps(problems))
        fprintf(stderr, "%s: the totals are incomplete: they leave out what is named above\n", command);
}

void problems_pack(struct problems *problems, GString *packed)
{
    size_t count;
    const struct problem *list = problems_list(problems, &count);
    while (count && list[count - 1].kind == PROBLEM_OTHER_RUNS) /* true of the folder, not of the run */
        count--;
    pack_number(packed, count);
    for (size_t i = 0; i < count; i++) {
        pack_number(packed, list[i].kind);
        pack_text(packed, list[i].text);
    }
}

void problems_unpack(struct problems *problems, struct unpacker *from)
{
    for (uint64_t left = unpack_number(from); left && !from->failed; left--) {
        uint64_t kind = unpack_number(from);
        problems_add(problems, MIN(kind, PROBLEM_OTHER_RUNS), "%s", unpack_text(from));
    }
}

void read_out_of_memory(void)
{
    fputs("tarry: out of memory: this run has more timers, paths or ranks than fit; --rank reads a part of "
          "it\n",
          stderr);
    _exit(2);
}

static void handle_fatal_error(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (strstr(message, "failed to allocate"))
        read_out_of_memory();
    g_log_default_handler(domain, level, message, data);
}

void read_catch_out_of_memory(void)
{
    static guint handler;
    if (!handler)
        handler = g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, handle_fatal_error, NULL);
}

bool read_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = printable_message(format, arguments);
    va_end(arguments);
    g_set_error_literal(error, READ_ERROR, 0, message);
    return false;
}
