#include "cli/converters/converter.h"
#include "views/export/export.h"

static gboolean ignored;

static const GOptionEntry options[] = {
    {"verbose", 'v', 0, G_OPTION_ARG_NONE, &ignored, "Has no effect", NULL},
    {"compress", 'z', 0, G_OPTION_ARG_NONE, &ignored, "Has no effect", NULL},
    {0},
};

int main(int argc, char **argv)
{
    GError *error = NULL;
    if (!converter_read_options(&argc, &argv, "tau.trc tau.edf NAME",
                                "Writes NAME.otf2 from the newest trace in the folder of tau.trc.", options,
                                &error) ||
        (argc != 4 && !read_fail(&error, "expected three arguments: tau.trc tau.edf NAME")))
        return converter_finish(NULL, error);
    g_autofree char *source = g_path_get_dirname(argv[1]);
    g_autofree char *folder = g_path_get_dirname(argv[3]), *name = g_path_get_basename(argv[3]);
    if (g_str_has_suffix(name, ".otf2"))
        name[strlen(name) - strlen(".otf2")] = '\0';
    struct run *run = converter_open_run(source, &error);
    if (run)
        export_otf2_named(&(struct export_job){.run = run, .path = folder}, name, &error);
    return converter_finish(run, error);
}
