/* A run's trace, through the analysis of waits and the exports. The input is up to four profiles, each
 * followed by its trace file; each begins with its magic. Checksums are made right. */
#include "analyses/waits/waits.h"
#include "reader/support/copy.h"
#include "tests/fuzz/mend.h"
#include "tests/helpers/remove_folder.h"
#include "views/export/export.h"
#include "views/waits/waits.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_PROFILES = 4 };

static void mend_chunks(char *bytes, size_t size)
{
    struct trace_chunk head;
    for (size_t at = sizeof(struct trace_file_header); at + sizeof head <= size;
         at += sizeof head + head.size) {
        memcpy(&head, bytes + at, sizeof head);
        head.size = MIN(head.size, size - at - sizeof head);
        struct trace_chunk *chunk = copy_bytes(bytes + at, sizeof head + head.size);
        *chunk = head;
        head.checksum = trace_chunk_checksum(chunk);
        g_free(chunk);
        memcpy(bytes + at, &head, sizeof head);
    }
}

static void write_files(const char *folder, const char *data, const char *end)
{
    bool has_hosts = memmem(data, (size_t)(end - data), HOST_FILE_MAGIC, 8) == data;
    const char *profile_magic = has_hosts ? HOST_FILE_MAGIC : IMAGE_MAGIC;
    for (int i = 0; i < 2 * MOST_PROFILES && data < end; i++) {
        const char *next = memmem(data + 1, (size_t)(end - data - 1), i % 2 ? profile_magic : TRACE_MAGIC, 8);
        size_t size = (size_t)((next ? next : end) - data);
        char *bytes = copy_bytes(data, size);
        g_autofree char *path =
            g_strdup_printf("%s/%d%s", folder, i / 2, i % 2 ? TRACE_SUFFIX : IMAGE_SUFFIX);
        (i % 2 ? mend_chunks : has_hosts ? mend_host_file : mend_image)(bytes, size);
        FILE *file = fopen(path, "w");
        if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
            abort();
        g_free(bytes);
        data += size;
    }
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Most mutations go into a chunk and keep its length: anywhere else they mostly spoil a whole file. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    size_t from = size ? seed / 4 % size : 0;
    uint8_t *magic = seed % 4 ? memmem(data + from, size - from, "CHNK", 4) : NULL;
    uint8_t *end = magic ? memmem(magic + 4, (size_t)(data + size - magic) - 4, "CHNK", 4) : NULL;
    size_t length = magic ? (size_t)((end ? end : data + size) - magic) : 0;
    if (length <= sizeof(struct trace_chunk))
        return LLVMFuzzerMutate(data, size, most);
    length = MIN(length, 512) - 8;
    LLVMFuzzerMutate(magic + 8, length, length);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    g_autofree char *folder = g_dir_make_tmp("tarry-fuzz-XXXXXX", NULL);
    g_autofree char *native_folder = g_build_filename(folder, IMAGE_FOLDER, NULL);
    g_mkdir(native_folder, 0700);
    write_files(native_folder, (const char *)data, (const char *)data + size);
    struct run *run = run_open(folder, RUN_NEWEST, NULL);
    struct trace *trace = run ? trace_open(run, NULL, NULL) : NULL;
    if (trace) {
        struct waits *waits = waits_analyse(trace, NULL);
        struct output out = output_open(stdout, size % 2 ? OUTPUT_TEXT : OUTPUT_JSON);
        view_waits(&out, waits, NULL, &(struct order){.limit = -1});
        waits_free(waits);
        export_csv(&(struct export_job){.run = run, .file = stdout}, NULL);
        export_perfetto(&(struct export_job){.run = run, .file = stdout}, NULL);
        export_tau_trace_merged(run, "/dev/null", "/dev/null", NULL);
        if (size % 4 == 1) /* it is slow */
            export_otf2(&(struct export_job){.run = run, .path = folder}, NULL);
    }
    trace_close(trace);
    run_close(run);
    remove_folder(folder);
    return 0;
}
