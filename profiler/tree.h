/* A thread's call tree. */
#ifndef TARRY_PROFILER_TREE_H
#define TARRY_PROFILER_TREE_H

#include "profiler/thread.h"

enum { NODES_IN_RUN = 16 }; /* each block of nodes holds a multiple of this */

uint32_t tree_depth_limit(void);

/* Under the lock. */
struct image_node *tree_add_root(struct thread *thread);
void tree_end_thread(struct thread *thread);

/* These make the node if it is new, and are NULL if memory ran out. */

/* Also NULL where the tree may not grow, so that the call must fold. `timer` may have KEY_BORROWED. */
struct image_node *tree_child(struct thread *thread, const struct image_node *parent, uint32_t timer);
struct image_node *tree_detached(struct thread *thread, uint32_t timer);
/* The copy, under `under`, of the path to another thread's node; NULL if the tree has no room. */
struct image_node *tree_borrow(struct thread *thread, const struct image_node *under, tarry_parent parent);

struct image_node *tree_node(const struct thread *thread, uint32_t id);

static inline struct image_counter_sums *node_counters(struct image_node *node)
{
    return (struct image_counter_sums *)(node + 1);
}

#endif
