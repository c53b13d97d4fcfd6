#include "base/pool.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK = 16 << 10, LARGEST_STEP = 64 << 20 };

struct pool {
    struct pool *older;
    size_t used, size;
    alignas(16) char bytes[];
};

void *pool_allocate(struct pool **pool, size_t count, size_t size)
{
    if (__builtin_mul_overflow(count, size, &size) || size > SIZE_MAX / 4)
        return NULL;
    size = (size + 15) & ~(size_t)15;
    struct pool *block = *pool;
    if (!block || block->size - block->used < size) {
        size_t step = !block ? FIRST_BLOCK : block->size < LARGEST_STEP ? 2 * block->size : LARGEST_STEP;
        block = malloc(sizeof *block + size + step);
        if (!block)
            return NULL;
        *block = (struct pool){.older = *pool, .size = size + step};
        *pool = block;
    }
    block->used += size;
    return memset(block->bytes + block->used - size, 0, size);
}

void pool_reset(struct pool *pool)
{
    if (!pool)
        return;
    pool_free(pool->older);
    pool->older = NULL;
    pool->used = 0;
}

void pool_absorb(struct pool **pool, struct pool *other)
{
    while (*pool)
        pool = &(*pool)->older;
    *pool = other;
}

void pool_free(struct pool *pool)
{
    while (pool) {
        struct pool *older = pool->older;
        free(pool);
        pool = older;
    }
}
