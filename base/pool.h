/* Memory that is handed out in pieces and taken back all at once. */
#ifndef TARRY_BASE_POOL_H
#define TARRY_BASE_POOL_H

#include <stddef.h>

struct pool;

/* Zeroed and aligned to 16 bytes; NULL if memory ran out. An empty pool is NULL. */
void *pool_allocate(struct pool **pool, size_t count, size_t size);
/* Takes back all pieces, and keeps the largest block for the next ones. */
void pool_reset(struct pool *pool);
/* Makes the pieces of `other` last as long as the pool's. */
void pool_absorb(struct pool **pool, struct pool *other);
void pool_free(struct pool *pool);

#endif
