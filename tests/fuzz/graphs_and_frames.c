/* The records of flow graphs and pipelines in a native profile, through every view of them. */
#include "pprof/views/frames.h"
#include "pprof/views/graph.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void show(struct run *run)
{
    struct graphs *graphs = graphs_analyse(run, NULL, NULL);
    struct frames *frames = frames_analyse(run, NULL, NULL);
    for (enum output_format format = OUTPUT_TEXT; graphs && frames && format <= OUTPUT_JSON; format++) {
        struct output out = output_open(stdout, format);
        view_graphs(&out, graphs, &(struct order){.limit = -1}, false);
        view_frames(&out, frames, false);
        output_close(&out, NULL);
    }
    if (graphs)
        view_graphs_dot(stdout, graphs, false);
    graphs_free(graphs);
    frames_free(frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint64_t no_checksum;
    int descriptor = memfd_create("input", 0);
    if (write(descriptor, data, size) < 0 ||
        pwrite(descriptor, &no_checksum, sizeof no_checksum, offsetof(struct image_header, checksum)) < 0)
        abort();
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    struct run *run = run_open(path, RUN_NEWEST, NULL);
    if (run)
        show(run);
    run_close(run);
    close(descriptor);
    return 0;
}
