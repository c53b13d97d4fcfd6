/* clone_run IMAGE FOLDER RANKS: makes an MPI run out of one real profile. Each rank gets its own
 * identity, host and figures, and is sealed as the runtime seals it. */
#include "format/checksum.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS_A_HOST = 64, LARGEST_IMAGE = 16 << 20 };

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
    image->checksum = image_checksum(image);
}

int main(int argc, char **argv)
{
    static _Alignas(struct image_header) char bytes[LARGEST_IMAGE];
    struct image_header *image = (void *)bytes;
    FILE *original = argc == 4 ? fopen(argv[1], "r") : NULL;
    size_t size = original ? fread(bytes, 1, sizeof bytes, original) : 0;
    if (!original || fclose(original) != 0 || size < sizeof *image || size < image->used) {
        fputs("usage: clone_run IMAGE FOLDER RANKS, with an image of up to 16 MiB\n", stderr);
        return EXIT_FAILURE;
    }
    uint32_t ranks = (uint32_t)strtoul(argv[3], NULL, 10);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        vary(image, rank, ranks);
        char path[4096];
        snprintf(path, sizeof path, "%s/%s-%u" IMAGE_SUFFIX, argv[2], image->host, image->identity.pid);
        FILE *file = fopen(path, "w");
        if (!file || fwrite(image, image->used, 1, file) != 1 || fclose(file) != 0) {
            perror(path);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
