/* Host files, through the commands and into an archive. */
#include "tests/fuzz/commands.h"

#include "reader/support/copy.h"
#include "tests/fuzz/mend.h"
#include "views/export/archive_write.h"

static void use_and_pack(struct run *run)
{
    use_run(run);
    archive_write(run, false, stdout, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *bytes = copy_bytes(data, size);
    mend_host_file(bytes, size);
    with_run_in(bytes, size, size % 64 ? use_run : use_and_pack); /* packing is slow */
    g_free(bytes);
    return 0;
}
