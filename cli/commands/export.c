#include "views/export/export.h"
#include "cli/commands/command.h"
#include "views/output/destination.h"

static const struct format {
    const char *name;
    bool (*write)(const struct export_job *job, GError **error);
    enum export_target target;
} formats[] = {
#define FORMAT(name, function, target, help) {name, function, target},
#include "views/export/formats.def"
#undef FORMAT
};

static char *format_name, *output_path;

static const GOptionEntry options[] = {
    {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name, "One of the formats above", "FORMAT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
     "The file or folder to write; a file is stdout by default", "OUT"},
    {0},
};

static const struct format *chosen_format(GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (format_name && g_ascii_strcasecmp(format_name, formats[i].name) == 0)
            return &formats[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i].name);
    }
    if (format_name)
        command_fail(error, "'%s' is no format; there are %s", format_name, names->str);
    else
        command_fail(error, "--format is missing; there are %s", names->str);
    return NULL;
}

static bool export(struct invocation *call, GError **error)
{
    const struct format *format = chosen_format(error);
    if (!format)
        return false;
    if (format->target == EXPORT_FOLDER && (!output_path || !*output_path || g_str_equal(output_path, "-")))
        return command_fail(error, "%s is written into a folder: name one with -o", format->name);
    struct export_job job = {
        .run = invocation_run(call, error), .filter = &call->filter, .path = output_path};
    if (!job.run)
        return false;
    if (format->target == EXPORT_FOLDER)
        return format->write(&job, error);

    struct destination destination;
    if (!destination_open(&destination, output_path, error))
        return false;
    job.file = destination.file;
    return destination_close(&destination, format->write(&job, error), error);
}

const struct command command_export = {
    .arguments = "--format FORMAT [-o OUT] [DIR]",
    .summary = "Write a run in another tool's format",
    .description = "Writes a run in another tool's format:"
#define FORMAT(name, function, target, help) "\n    " name ": " help
#include "views/export/formats.def"
#undef FORMAT
    ,
    .takes = TAKES_RUN | TAKES_FILTERS,
    .options = options,
    .run = export,
};
