/* Prints the call tree. */
#ifndef TARRY_VIEWS_TREE_H
#define TARRY_VIEWS_TREE_H

#include "analyses/call_tree.h"
#include "views/order.h"
#include "views/output/output.h"

struct tree_options {
    double least_share;  /* of the whole, for timers */
    double least_sample; /* the same for sampled functions and lines */
    uint32_t most_depth; /* the root is at 0 */
    struct order order;  /* of each branch's children, and how many of them */
};

/* Under a filter on timers it shows the paths to those that are chosen, and all beneath them. */
void view_tree(struct output *out, const struct call_tree *tree, const struct tree_options *options);

#endif
