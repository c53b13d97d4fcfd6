/* The records of flow graphs and pipelines in a native profile, through every view of them. */
#include "reader/support/copy.h"
#include "tests/fuzz/commands.h"
#include "tests/fuzz/mend.h"
#include "views/frames.h"
#include "views/graph.h"

static void show(struct run *run)
{
    struct graphs *graphs = graphs_analyse(run, NULL, NULL);
    struct frames *frames = frames_analyse(run, NULL, NULL);
    for (enum output_format format = OUTPUT_TEXT; graphs && frames && format <= OUTPUT_JSON; format++) {
        struct output out = output_open(stdout, format);
        view_graphs(&out, graphs, NULL, &(struct order){.limit = -1}, false);
        view_frames(&out, frames, &(struct frame_options){.order.limit = -1}, false);
        output_close(&out, NULL);
    }
    if (graphs)
        view_graphs_dot(stdout, graphs, false);
    graphs_free(graphs);
    frames_free(frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *image = copy_bytes(data, size);
    mend_image(image, size);
    with_run_in(image, size, show);
    g_free(image);
    return 0;
}
