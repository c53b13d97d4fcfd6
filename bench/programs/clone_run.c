/* clone_run HOST_FILE FOLDER RANKS: makes an MPI run out of the first process in a real host file. Each rank
 * gets its own identity, host and figures, and is stored as a keeper stores it. */
#include "format/checksum.h"
#include "format/host_file.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RANKS_A_HOST = 128 };

static uint64_t random_number(void)
{
    static uint64_t count;
    count++;
    return XXH3_64bits(&count, sizeof count);
}

/* Inclusive times are left at 0: readers mend them from the exclusive ones. */
static void vary_nodes(struct image_block *block, uint64_t ticks_each)
{
    char *end = (char *)block + block->record.size;
    for (char *at = (char *)block + block->first_item; at + block->item_size <= end; at += block->item_size) {
        struct image_node *node = (void *)at;
        if (node->key > IMAGE_ROOT_TIMER) {
            node->calls = 1 + random_number() % 100000;
            node->exclusive = (int64_t)(random_number() % ticks_each);
            node->inclusive = 0;
        }
    }
}

static void vary(struct image_header *image, uint32_t rank, uint32_t ranks)
{
    image->identity = (struct image_identity){
        .job = 1,
        .family = random_number(),
        .mpi_init_ns = image->start.realtime_ns + (int64_t)(random_number() % 1000000),
        .world_size = ranks,
        .rank = rank,
        .pid = 1000 + rank % RANKS_A_HOST,
        .flags = IMAGE_RANK_SET | IMAGE_MPI_FINALIZED,
    };
    snprintf(image->host, sizeof image->host, "node%05u", rank / RANKS_A_HOST);
    for (char *at = (char *)(image + 1); at < (char *)image + image->used;
         at += ((struct image_record *)at)->size)
        if (((struct image_record *)at)->kind == IMAGE_NODES)
            vary_nodes((void *)at, 3000000000);
}

static struct image_header *load_first(const char *path)
{
    struct host_listing listing;
    int file = open(path, O_RDONLY);
    if (file < 0)
        err(EXIT_FAILURE, "%s", path);
    const char *fault = host_file_list(file, &listing);
    if (fault || !listing.count)
        errx(EXIT_FAILURE, "%s %s", path, fault ? fault : "holds no process");
    const struct host_listed *first = listing.processes;
    struct image_header *image = malloc(first->entry.image.used);
    if (!image || host_entry_load(file, first->offset, &first->entry, image))
        errx(EXIT_FAILURE, "%s cannot be loaded", path);
    free(listing.processes);
    close(file);
    return image;
}

static void put(int file, const void *bytes, size_t size, uint64_t offset)
{
    if (pwrite(file, bytes, size, (off_t)offset) != (ssize_t)size)
        err(EXIT_FAILURE, "cannot write a host file");
}

static void write_host(const char *folder, struct image_header *image, uint32_t first, uint32_t ranks)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/node%05u" IMAGE_SUFFIX, folder, first / RANKS_A_HOST);
    int file = creat(path, 0644);
    if (file < 0)
        err(EXIT_FAILURE, "%s", path);
    uint64_t end = sizeof(struct host_file_header);
    for (uint32_t rank = first; rank < ranks && rank < first + RANKS_A_HOST; rank++) {
        vary(image, rank, ranks);
        struct host_entry *entry = host_entry_make(image, random_number(), 0, NULL);
        if (!entry)
            errx(EXIT_FAILURE, "out of memory");
        put(file, entry, entry->size, end);
        end += entry->size;
        free(entry);
    }
    struct host_file_header header = host_file_header(end);
    put(file, &header, sizeof header, 0);
    close(file);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(EXIT_FAILURE, "usage: clone_run HOST_FILE FOLDER RANKS");
    struct image_header *image = load_first(argv[1]);
    uint32_t ranks = (uint32_t)strtoul(argv[3], NULL, 10);
    for (uint32_t first = 0; first < ranks; first += RANKS_A_HOST)
        write_host(argv[2], image, first, ranks);
    free(image);
    return EXIT_SUCCESS;
}
