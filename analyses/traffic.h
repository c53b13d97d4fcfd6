/* What a run's ranks sent to each other. Memory does not grow with the number of pairs of ranks. */
#ifndef TARRY_ANALYSES_TRAFFIC_H
#define TARRY_ANALYSES_TRAFFIC_H

#include "format/mpi.h"
#include "reader/model/model.h"

struct transfers {
    uint64_t count, bytes;
};

/* The point-to-point messages from one world rank to another. */
struct rank_pair {
    uint32_t from, to;
    struct transfers messages;
};

/* Where point-to-point messages went. */
enum reach { REACH_SELF, REACH_SAME_HOST, REACH_OTHER_HOST, REACH_UNKNOWN, REACHES };

struct rank_traffic {
    struct transfers sent, received;
    uint32_t peers; /* that it sent to */
};

enum { TRAFFIC_TOP_PAIRS = 10 };

struct traffic_summary {
    /* By enum traffic. From TAU's files they are as its events count them. */
    struct transfers totals[TRAFFIC_KINDS];
    struct transfers sizes[TRAFFIC_KINDS][SIZE_CLASSES]; /* all 0 from TAU's files */
    struct transfers reaches[REACHES];
    struct rank_traffic *ranks; /* as model.ranks */

    /* The matrix, with `ranks_per_cell` ranks in each row and column: cells[from * side + to].
     * TAU's files have one only under TAU_COMM_MATRIX. */
    struct transfers *cells;
    uint32_t side, ranks_per_cell;
    uint32_t world_size;
    uint64_t pair_count;                           /* with any message */
    struct rank_pair top_pairs[TRAFFIC_TOP_PAIRS]; /* by bytes; as many as pair_count allows */
};

/* Reads the run again. `filter` is the model's; its timers choose among messages by the call that
 * moved them. The matrix has at most `largest_side` rows. */
struct traffic_summary *traffic_analyse(const struct model *model, const struct filter *filter,
                                        uint32_t largest_side, GError **error);
void traffic_free(struct traffic_summary *summary);

/* Streams the sparse matrix, by sender and then by receiver, on the caller's thread. */
bool traffic_each_pair(struct run *run, const struct filter *filter,
                       void (*take)(const struct rank_pair *pair, void *data), void *data, GError **error);

/* The least and the most bytes of a size class from SIZE_CLASS_EMPTY on. */
uint64_t size_class_least(unsigned size_class);
uint64_t size_class_most(unsigned size_class);

#endif
