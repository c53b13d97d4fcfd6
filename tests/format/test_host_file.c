/* Seeded random histories of a host's processes, against copies of their images. */
#include "format/host_file.h"
#include "reader/support/copy.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

enum { SEEDS = 150, PROCESSES = 4, STEPS = 120, LARGEST_IMAGE = 100 << 10 };

/* One entry, and the image that it stands for: NULL if it withdraws the process. */
struct step {
    unsigned process;
    uint64_t offset, end, previous;
    struct image_header *image;
};

struct history {
    GRand *dice;
    int file;
    struct step steps[STEPS];
    uint64_t end;
};

struct writer {
    struct image_header *image;
    struct host_memory memory;
    uint64_t last;
    unsigned chain;
};

static uint32_t below(const struct history *history, uint64_t limit)
{
    return (uint32_t)g_rand_int_range(history->dice, 0, (int32_t)limit);
}

static void put(const struct history *history, uint64_t offset, const void *bytes, size_t size)
{
    assert_int_equal(pwrite(history->file, bytes, size, (off_t)offset), size);
}

static void call_whole(const struct history *history, uint64_t size)
{
    struct host_file_header header = host_file_header(size);
    put(history, 0, &header, sizeof header);
}

/* What an image gives up may come back as it was, or as zeroes. */
static void change(const struct history *history, struct image_header *image)
{
    char *records = (char *)(image + 1);
    size_t size = image->used - sizeof *image, room = LARGEST_IMAGE - sizeof *image;
    if (!below(history, 3))
        size = below(history, 2) ? below(history, room) : (size + room - 300 + below(history, 600)) % room;
    image->used = sizeof *image + size / 8 * 8;
    image->beats++;
    for (unsigned stretches = below(history, 4); stretches; stretches--) {
        size_t first = below(history, room), length = below(history, below(history, 4) ? 600 : room);
        memset(records + first, below(history, 2) ? (int)below(history, 256) : 0, MIN(length, room - first));
    }
}

static void append(struct history *history, struct step *step, struct writer *writer)
{
    uint64_t process = step->process + 1;
    struct host_entry *entry;
    if (!below(history, 40)) {
        struct host_entry withdrawing = host_entry_withdrawing(process);
        entry = copy_bytes(&withdrawing, sizeof withdrawing);
        writer->chain = 0;
    } else {
        change(history, writer->image);
        if (writer->chain == HOST_LONGEST_CHAIN || !below(history, 30))
            writer->chain = 0;
        step->previous = writer->chain++ ? writer->last : 0;
        entry = host_entry_make(writer->image, process, step->previous, &writer->memory);
        step->image = copy_bytes(writer->image, writer->image->used);
    }
    put(history, writer->last = step->offset = history->end, entry, entry->size);
    step->end = history->end += entry->size;
    free(entry);
}

static struct history make_history(uint32_t seed)
{
    struct history history = {g_rand_new_with_seed(seed), memfd_create("host", 0),
                              .end = sizeof(struct host_file_header)};
    struct writer writers[PROCESSES];
    for (unsigned i = 0; i < PROCESSES; i++) {
        struct image_header *image = g_malloc0(LARGEST_IMAGE);
        *image = (struct image_header){.version = IMAGE_VERSION,
                                       .header_size = sizeof *image,
                                       .used = sizeof *image,
                                       .identity.rank = i};
        memcpy(image->magic, IMAGE_MAGIC, sizeof image->magic);
        writers[i] = (struct writer){.image = image};
    }
    for (struct step *step = history.steps; step < history.steps + STEPS; step++) {
        step->process = below(&history, 1 + seed % PROCESSES);
        append(&history, step, &writers[step->process]);
    }
    for (unsigned i = 0; i < PROCESSES; i++) {
        g_free(writers[i].image);
        free(writers[i].memory.hashes);
    }
    call_whole(&history, history.end);
    return history;
}

static void end_history(struct history *history)
{
    for (unsigned i = 0; i < STEPS; i++)
        g_free(history->steps[i].image);
    g_rand_free(history->dice);
    close(history->file);
}

static bool rests_on(const struct step *step, const struct step *other)
{
    if (!other || other->process != step->process)
        return false;
    for (; step > other; step--)
        if (step->process == other->process && !step->previous)
            return false;
    return step == other;
}

/* Of the first `count` steps, `unlisted` is not found, and what rests on `garbled` cannot be loaded. */
static void check(const struct history *history, unsigned count, bool has_fault, const struct step *unlisted,
                  const struct step *garbled)
{
    const struct step *last[PROCESSES] = {0};
    for (const struct step *step = history->steps; step < history->steps + count; step++)
        if (step != unlisted)
            last[step->process] = step;
    struct host_listing listing;
    assert_int_equal(host_file_list(history->file, &listing) != NULL, has_fault);
    size_t found = 0;
    for (const struct step *step = history->steps; step < history->steps + count; step++) {
        if (last[step->process] != step || !step->image)
            continue;
        assert_true(found < listing.count);
        const struct host_listed *listed = &listing.processes[found++];
        assert_int_equal(listed->offset, step->offset);
        g_autofree void *image = memset(g_malloc(listed->entry.image.used), 0xee, listed->entry.image.used);
        const char *fault = host_entry_load(history->file, listed->offset, &listed->entry, image);
        assert_int_equal(fault != NULL, rests_on(step, garbled));
        if (!fault)
            assert_memory_equal(image, step->image, step->image->used);
    }
    assert_int_equal(listing.count, found);
    if (!has_fault)
        assert_int_equal(listing.end,
                         count ? history->steps[count - 1].end : sizeof(struct host_file_header));
    free(listing.processes);
}

static void every_state_reads_back(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct history history = make_history(seed);
        for (unsigned count = STEPS; count; count -= 1 + below(&history, MIN(count, 8))) {
            uint64_t end = history.steps[count - 1].end;
            assert_int_equal(ftruncate(history.file, (off_t)end), 0);
            put(&history, end, HOST_FILE_TAIL, count % 2 * strlen(HOST_FILE_TAIL));
            call_whole(&history, end);
            check(&history, count, false, NULL, NULL);
        }
        end_history(&history);
    }
}

static void flip(const struct history *history, uint64_t offset)
{
    char byte;
    assert_int_equal(pread(history->file, &byte, 1, (off_t)offset), 1);
    put(history, offset, &(char){(char)(byte ^ 16)}, 1);
}

static void a_torn_end_is_a_fault_only_in_the_whole_part(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct history history = make_history(seed);
        unsigned count = below(&history, STEPS);
        const struct step *torn = &history.steps[count];
        uint64_t place = torn->offset + below(&history, torn->end - torn->offset);
        uint64_t whole = history.steps[below(&history, count + 1)].offset;
        call_whole(&history, whole);
        flip(&history, place);
        check(&history, count, false, NULL, NULL);
        assert_int_equal(ftruncate(history.file, (off_t)place), 0);
        check(&history, count, false, NULL, NULL);
        call_whole(&history, history.end);
        check(&history, count, true, NULL, NULL);
        end_history(&history);
    }
}

static void a_garbled_entry_costs_only_what_rests_on_it(G_GNUC_UNUSED void **state)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct history history = make_history(seed);
        for (unsigned round = 0; round < 10; round++) {
            const struct step *step = &history.steps[STEPS - 1 - below(&history, round % 2 ? STEPS : 8)];
            uint64_t within =
                below(&history, below(&history, 2) ? step->end - step->offset : sizeof(struct host_entry));
            bool is_in_head = within < sizeof(struct host_entry);
            flip(&history, step->offset + within);
            check(&history, STEPS, is_in_head, is_in_head ? step : NULL, step);
            flip(&history, step->offset + within);
        }
        end_history(&history);
    }
}

static void an_unchanged_image_takes_only_a_head(G_GNUC_UNUSED void **state)
{
    struct image_header *image = memset(g_malloc(LARGEST_IMAGE), 1, LARGEST_IMAGE);
    image->used = LARGEST_IMAGE;
    struct host_memory memory = {0};
    g_autofree struct host_entry *base = host_entry_make(image, 1, 0, &memory);
    g_autofree struct host_entry *next = host_entry_make(image, 1, sizeof(struct host_file_header), &memory);
    assert_in_range(base->size, LARGEST_IMAGE, LARGEST_IMAGE + sizeof *base);
    assert_int_equal(next->size, sizeof *next);
    free(memory.hashes);
    g_free(image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_state_reads_back),
        cmocka_unit_test(a_torn_end_is_a_fault_only_in_the_whole_part),
        cmocka_unit_test(a_garbled_entry_costs_only_what_rests_on_it),
        cmocka_unit_test(an_unchanged_image_takes_only_a_head),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
