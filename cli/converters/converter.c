#include "cli/converters/converter.h"

#include "reader/support/readable.h"

#include <locale.h>
#include <stdio.h>

bool converter_read_options(int *argc, char ***argv, const char *arguments, const char *summary,
                            const GOptionEntry *options, GError **error)
{
    setlocale(LC_CTYPE, "");
    g_autoptr(GOptionContext) context = g_option_context_new(arguments);
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, options, NULL);
    return g_option_context_parse(context, argc, argv, error);
}

struct run *converter_open_run(const char *folder, GError **error)
{
    const char *folders[] = {folder, g_getenv("TRACEDIR"), g_getenv("PROFILEDIR")};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *native = folders[i] ? g_build_filename(folders[i], IMAGE_FOLDER, NULL) : NULL;
        if (native && g_file_test(native, G_FILE_TEST_IS_DIR))
            return run_open(folders[i], RUN_NEWEST, error);
    }
    read_fail(error, "%s holds no trace of Tarry's (no " IMAGE_FOLDER "/); record one with TAU_TRACE=1",
              folder);
    return NULL;
}

int converter_finish(struct run *run, GError *error)
{
    if (run) {
        problems_print(run->problems, g_get_prgname());
        run_close(run);
    }
    if (!error)
        return 0;
    g_autofree char *message = text_printable(error->message);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), message);
    g_error_free(error);
    return 2;
}
