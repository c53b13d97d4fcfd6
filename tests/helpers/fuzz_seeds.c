/* Takes libFuzzer's place, so that any compiler's sanitizers can run a target once on each file given. */
#include "reader/support/copy.h"

#include <err.h>
#include <glib.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Custom mutators refer to this, and are never called here. */
size_t LLVMFuzzerMutate(uint8_t *data G_GNUC_UNUSED, size_t size G_GNUC_UNUSED, size_t most G_GNUC_UNUSED)
{
    abort();
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(EXIT_FAILURE, "this target has no seeds");
    for (int i = 1; i < argc; i++) {
        warnx("seed %s", argv[i]);
        g_autofree char *contents = NULL;
        size_t size;
        if (!g_file_get_contents(argv[i], &contents, &size, NULL))
            errx(EXIT_FAILURE, "cannot read %s", argv[i]);
        /* Without the NUL that GLib adds, which would hide a read past the end. */
        g_autofree uint8_t *seed = copy_bytes(contents, size);
        LLVMFuzzerTestOneInput(seed, size);
    }
    return EXIT_SUCCESS;
}
