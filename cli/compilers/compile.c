/* tau_cc.sh, tau_cxx.sh, tau_f90.sh, tau_f77.sh and tau_compiler.sh: copies of this one program,
 * which goes by the name of its file. */
#include "base/macros.h"
#include "base/system_headers.h"
#include "cli/compilers/built_in.h"
#include "cli/launch/program.h"
#include "cli/launch/support.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage:\n"
    "  tau_cc.sh|tau_cxx.sh|tau_f90.sh|tau_f77.sh [OPTION...] [COMPILER'S ARGUMENT...]\n"
    "  tau_compiler.sh [OPTION...] COMPILER [COMPILER'S ARGUMENT...]\n\n"
    "Compile and link as the MPI compilers do, with TAU's macros on, every function measured, and\n"
    "Tarry linked. TAU_OPTIONS holds options too. TARRY_CC, TARRY_CXX and TARRY_FC name other\n"
    "compilers.\n\n"
    "Options:\n"
    "  -optCompInst\n      Measure every function; the default\n"
    "  -optLinkOnly\n      Only turn the macros on and link\n"
    "  -optTauSelectFile=FILE\n      Measure only the routines and files that FILE selects\n"
    "  -optNoMpi\n      Do not link the MPI wrappers\n"
    "  -optVerbose, -optQuiet\n      Print the compiler's command on stderr, or do not\n"
    "  -tau_options=OPTIONS\n      Options, as in TAU_OPTIONS\n"
    "  -tau_makefile=FILE\n      Accepted, as is TAU_MAKEFILE; one build serves all\n"
    "  -show\n      Print the command, and run nothing\n"
    "  -tau:showcompiler, -tau:showincludes, -tau:showlibs\n      Print that part of it\n"
    "  -tau:help\n      Show this help\n";

static const struct language {
    const char *wrapper, *variable, *parallel, *serial;
} languages[] = {
    {"tau_cc.sh", "TARRY_CC", MPICC, "cc"},
    {"tau_cxx.sh", "TARRY_CXX", MPICXX, "c++"},
    {"tau_f90.sh", "TARRY_FC", MPIFC, "gfortran"},
    {"tau_f77.sh", "TARRY_FC", MPIFC, "gfortran"},
};

struct request {
    struct words compiler, arguments;
    const char *selection_file, *shown;
    bool link_only, without_mpi, verbose;
    /* What the compiler's arguments ask for. */
    bool has_input, has_source, reads_stdin, stops_early, only_preprocesses, makes_object, is_static,
        is_shared, is_partial, has_lto, has_debug;
    struct words system_folders;
};

/* TAU's options are -opt and a capital; those of compilers, such as -opt-report, are not. */
static bool read_tau_option(struct request *request, const char *word)
{
    if (!starts_with(word, "-opt") || word[4] < 'A' || word[4] > 'Z')
        return false;
    const char *file = after(word, "-optTauSelectFile=");
    if (file)
        request->selection_file = *file ? file : NULL;
    if (is_listed(word, "-optLinkOnly -optDisable -optCompInst -optPDTInst"))
        request->link_only = is_listed(word, "-optLinkOnly -optDisable");
    if (is_listed(word, "-optNoMpi -optMpi"))
        request->without_mpi = is_listed(word, "-optNoMpi");
    if (is_listed(word, "-optVerbose -optQuiet"))
        request->verbose = is_listed(word, "-optVerbose");
    return true;
}

static void read_tau_options(struct request *request, const char *text)
{
    struct words options = {0};
    words_split(&options, text);
    for (size_t i = 0; i < options.count; i++)
        if (!read_tau_option(request, options.items[i]))
            say("%s is not one of TAU's options, and is ignored", options.items[i]);
    free(options.items);
}

static void read_command_line(struct request *request, char **words)
{
    for (; *words; words++) {
        if (starts_with(*words, "-tau_options="))
            read_tau_options(request, after(*words, "-tau_options="));
        else if (starts_with(*words, "-tau:") || is_listed(*words, "-show -showme --showme"))
            request->shown = *words;
        else if (!starts_with(*words, "-tau_makefile=") && !read_tau_option(request, *words))
            words_add(&request->arguments, *words);
    }
}

static bool is_linker_input(const char *file)
{
    const char *suffix = strrchr(file, '.');
    return suffix && (is_listed(suffix, ".o .a .so .lo .obj") || strstr(file, ".so."));
}

/* It is precompiled, and nothing is linked. */
static bool is_header(const char *file)
{
    const char *suffix = strrchr(file, '.');
    return suffix && is_listed(suffix, ".h .hh .hpp .hxx .H");
}

static void study_arguments(struct request *request)
{
    static const char with_value[] =
        "-o -x -I -L -D -U -J -B -T -u -z -e -MF -MT -MQ -include -imacros -isystem "
        "-iquote -idirafter -isysroot --sysroot -Xlinker -Xassembler -Xpreprocessor "
        "-Xclang -mllvm -target --param -dumpdir -dumpbase -dumpbase-ext";
    for (char **next = request->arguments.items; next && *next; next++) {
        const char *word = *next, *folder = after(word, "-isystem");
        if (is_listed(word, with_value) && next[1])
            next++;
        if (folder)
            words_add(&request->system_folders, *folder ? folder : *next);
        bool is_file = word[0] != '-' || !word[1];
        request->has_input |= (is_file && !is_header(word)) || starts_with(word, "-l");
        request->has_source |= is_file && !is_linker_input(word);
        request->reads_stdin |= is_listed(word, "- /dev/stdin");
        request->makes_object |= is_listed(word, "-c");
        request->only_preprocesses |= is_listed(word, "-E -M -MM");
        request->stops_early |= is_listed(word, "-c -S -E -M -MM -fsyntax-only");
        request->is_shared |= is_listed(word, "-shared --shared");
        request->is_static |= is_listed(word, "-static --static -static-pie");
        request->is_partial |= is_listed(word, "-r -Wl,-r");
        request->has_lto |= starts_with(word, "-flto");
        request->has_debug |= starts_with(word, "-g");
    }
}

static void choose_compiler(struct request *request)
{
    for (const struct language *language = languages; language < languages + COUNT_OF(languages);
         language++) {
        if (strcmp(language->wrapper, basename(own_path())) != 0)
            continue;
        const char *named = variable(language->variable);
        words_split(&request->compiler, named ? named : "");
        /* MPI's own wrappers need libraries that few systems have in static form. */
        bool is_serial = request->is_static && request->without_mpi;
        if (!request->compiler.count)
            words_add(&request->compiler, !is_serial && program_find(language->parallel, NULL)
                                              ? language->parallel
                                              : language->serial);
        return;
    }
}

/* MPI's wrappers and `cc` may stand for any compiler, so it has to be asked. */
static bool is_clang(const struct request *request)
{
    char line[256];
    FILE *answer = popen(text_of("%s --version 2>/dev/null", words_quoted(request->compiler.items)), "r");
    bool found = false;
    while (answer && fgets(line, sizeof line, answer))
        found |= strstr(line, "clang") || strstr(line, "oneAPI");
    if (answer)
        pclose(answer);
    return found;
}

static void add_includes(struct words *command)
{
    words_add(command, text_of("-I%s", installed("include")));
    words_add(command, "-DPROFILING_ON");
}

/* gcc leaves out functions whose file has one of these in its path. */
static const char *system_header_list(const struct request *request)
{
    const char *list = "-finstrument-functions-exclude-file-list=" SYSTEM_HEADER_FOLDERS;
    for (size_t i = 0; i < request->system_folders.count; i++) {
        const char *folder = request->system_folders.items[i];
        if (folder[0] == '/' && folder[1] && !strchr(folder, ','))
            list = text_of("%s,%s%s", list, folder, folder[strlen(folder) - 1] == '/' ? "" : "/");
    }
    return list;
}

static void add_libraries(struct words *command, const struct request *request)
{
    const char *folder = installed("lib");
    bool with_mpi = !request->without_mpi && is_installed("lib/libtarry-mpi.so");
    words_add(command, text_of("-L%s", folder));
    if (request->is_static) {
        words_split(command, with_mpi ? "-ltarry-mpi -ltarry" : "-ltarry");
        return;
    }
    if (strchr(folder, ','))
        words_add_all(command, (char *[]){"-Xlinker", "-rpath", "-Xlinker", (char *)folder, NULL});
    else
        words_add(command, text_of("-Wl,-rpath,%s", folder));
    /* Fortran reaches the wrappers only through MPI's own library, so they would be dropped. */
    words_add(command, text_of("-Wl,--push-state,--no-as-needed,%s-ltarry,--pop-state",
                               with_mpi ? "-ltarry-mpi," : ""));
}

/* For a link that is done without the option. An assembler that is given a file no longer reads
 * the compiler's -pipe unless it is told to; without -pipe it must then find nothing there. */
static void add_selection_to_object(struct words *command, const struct request *request, bool clang)
{
    if (clang)
        words_add(command, "-fno-integrated-as");
    words_add(command, text_of("-Wa,%s,-", built_in_source(request->selection_file, false)));
    if (!request->reads_stdin && !freopen("/dev/null", "r", stdin))
        fail("cannot open /dev/null");
}

static struct words build_command(const struct request *request)
{
    struct words command = {0};
    words_add_all(&command, request->compiler.items);
    bool whole = request->shown && !request->has_input && !request->has_source;
    bool compiles = request->has_source || whole;
    bool links = (request->has_input || whole) && !request->stops_early && !request->is_partial;
    bool hooks = !request->link_only && !request->only_preprocesses;
    bool selects = request->selection_file && !request->shown;
    bool clang = (compiles || links) && (hooks || selects) && is_clang(request);
    if (compiles && hooks) {
        words_split(&command, request->has_debug ? "-finstrument-functions" : "-g -finstrument-functions");
        if (!clang)
            words_add(&command, system_header_list(request));
    }
    /* The first library that has MPI_Send wins, and the arguments may name MPI's. */
    if (links && !request->is_static)
        add_libraries(&command, request);
    /* In a program without Tarry, a library would find libc's empty hooks first. */
    if (links && hooks && request->is_shared)
        words_add(&command, "-Wl,--wrap=__cyg_profile_func_enter,--wrap=__cyg_profile_func_exit");
    /* clang's exit hooks miss exceptions. */
    if (links && hooks && clang)
        words_add_all(&command,
                      (char *[]){"-Wl,--wrap=__cxa_begin_catch", installed("lib/tarry-catch.o"), NULL});
    words_add_all(&command, request->arguments.items);
    if (compiles)
        add_includes(&command);
    /* clang cannot leave out system headers, so the library does. */
    if (links && !request->shown && (selects || (clang && hooks))) {
        words_split(&command, clang ? "-Qunused-arguments -x assembler" : "-x assembler");
        words_add(&command, built_in_source(request->selection_file, clang && hooks));
        words_split(&command, "-x none");
    } else if (selects && request->makes_object && !request->has_lto) {
        add_selection_to_object(&command, request, clang);
    }
    if (links && request->is_static)
        add_libraries(&command, request);
    return command;
}

static int show(const struct request *request)
{
    struct words part = {0};
    if (is_listed(request->shown, "-tau:help"))
        return fputs(usage, stdout) < 0;
    if (is_listed(request->shown, "-tau:showcompiler"))
        part = request->compiler;
    else if (is_listed(request->shown, "-tau:showincludes"))
        add_includes(&part);
    else if (is_listed(request->shown, "-tau:showlibs -tau:showsharedlibs"))
        add_libraries(&part, request);
    else if (is_listed(request->shown, "-show -showme --showme -tau:show"))
        part = build_command(request);
    else
        fail("unknown option %s; see -tau:help", request->shown);
    puts(words_quoted(part.items));
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    static struct request request;
    if (argc < 2) {
        fputs(usage, stderr);
        return EXIT_ERROR;
    }
    if (variable("TAU_OPTIONS"))
        read_tau_options(&request, variable("TAU_OPTIONS"));
    read_command_line(&request, argv + 1);
    if (strcmp(basename(own_path()), "tau_compiler.sh") == 0 && request.arguments.count) {
        words_add(&request.compiler, *request.arguments.items++);
        request.arguments.count--;
    }
    study_arguments(&request);
    choose_compiler(&request);
    if (!request.compiler.count && !(request.shown && is_listed(request.shown, "-tau:help")))
        fail("a compiler is needed; see -tau:help");
    if (request.shown)
        return show(&request);
    struct words command = build_command(&request);
    if (request.verbose)
        fprintf(stderr, "%s\n", words_quoted(command.items));
    become(command.items[0], command.items);
}
