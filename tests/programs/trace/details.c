/* Arguments, a marker, overlapping spans, a pipeline, and names that need escaping. */
#include <math.h>
#include <tarry.h>
#include <unistd.h>

int main(void)
{
    static tarry_site *marker, *request;
    tarry_start("=1+1, \"q\"\n\xff");
    tarry_argument_int("width", -640);
    tarry_start("inner");
    tarry_argument_int64("big", INT64_MAX);
    tarry_argument_double("nan", NAN);
    tarry_stop("inner");
    tarry_argument_double("gain", 0.1);
    tarry_argument_string("path", "a\"b\\c");
    tarry_region_mark(tarry_site_create(&marker, "tick", TARRY_KIND_MARKER, NULL, NULL, 0));
    tarry_stop("=1+1, \"q\"\n\xff");

    tarry_span spans[3];
    for (int i = 0; i < 3; i++) {
        tarry_span_begin(&spans[i],
                         tarry_span_site_create(&request, "request", TARRY_KIND_BLOCK, NULL, NULL, 0));
        usleep(100);
    }
    for (int i = 0; i < 3; i++)
        tarry_span_end(&spans[(i + 1) % 3]);

    tarry_stage *stage = tarry_stage_find(tarry_pipeline_find("camera", 8), "decode");
    for (uint64_t frame = 0; frame < 2; frame++) {
        tarry_stage_begin(stage, frame, tarry_device_find("DSP", 1));
        tarry_stage_end(stage, frame);
    }
}
