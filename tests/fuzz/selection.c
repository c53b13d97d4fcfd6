/* Selection files, and the names that are matched against them. */
#include "groups/selection.h"

#include "rts/rts.h"

#include <stdlib.h>
#include <string.h>

/* In place of the runtime's own allocator, whose blocks ASan cannot see. */
void *rts_allocate(size_t size)
{
    return calloc(1, size);
}

void rts_free(void *memory, size_t size)
{
    (void)size;
    free(memory);
}

void rts_memory_forget_spares(void)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    selection_parse("input", (const char *)data, size);
    char *text = strndup((const char *)data, size), *rest = text;
    for (int i = 0; rest && i < 16; i++) {
        char *name = strdup(strsep(&rest, "\n"));
        selection_keeps(name, "");
        selection_keeps(name, name);
        free(name);
    }
    free(text);
    return 0;
}
