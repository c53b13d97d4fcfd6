#include "reader/trace/operation.h"

#include <glib.h>
#include <string.h>

static const struct {
    const char *names; /* without "MPI_", in lower case, between blanks */
    enum pattern pattern;
} operations[OPERATION_COUNT] = {
    [OPERATION_OTHER] = {"", PATTERN_NONE},
    [OPERATION_INIT] = {" init init_thread ", PATTERN_NONE},
    [OPERATION_FINALIZE] = {" finalize ", PATTERN_NONE},
    [OPERATION_POLL] = {" test testall testany testsome iprobe improbe request_free request_get_status ",
                        PATTERN_NONE},
    [OPERATION_CANCEL] = {" cancel ", PATTERN_NONE},
    [OPERATION_PCONTROL] = {" pcontrol ", PATTERN_NONE},
    [OPERATION_BARRIER] = {" barrier ibarrier ", PATTERN_BARRIER},
    [OPERATION_CREATE] =
        {" comm_dup comm_idup comm_dup_with_info comm_idup_with_info comm_split comm_split_type"
         " comm_create cart_create cart_sub graph_create dist_graph_create"
         " dist_graph_create_adjacent ",
         PATTERN_SOME},
    [OPERATION_BCAST] = {" bcast ibcast ", PATTERN_FROM_ROOT},
    [OPERATION_SCATTER] = {" scatter iscatter ", PATTERN_FROM_ROOT},
    [OPERATION_SCATTERV] = {" scatterv iscatterv ", PATTERN_FROM_ROOT},
    [OPERATION_REDUCE] = {" reduce ireduce ", PATTERN_TO_ROOT},
    [OPERATION_GATHER] = {" gather igather ", PATTERN_TO_ROOT},
    [OPERATION_GATHERV] = {" gatherv igatherv ", PATTERN_TO_ROOT},
    [OPERATION_ALLREDUCE] = {" allreduce iallreduce ", PATTERN_ALL},
    [OPERATION_ALLGATHER] = {" allgather iallgather ", PATTERN_ALL},
    [OPERATION_ALLGATHERV] = {" allgatherv iallgatherv ", PATTERN_SOME},
    [OPERATION_ALLTOALL] = {" alltoall ialltoall ", PATTERN_ALL},
    [OPERATION_ALLTOALLV] = {" alltoallv ialltoallv ", PATTERN_SOME},
    [OPERATION_ALLTOALLW] = {" alltoallw ialltoallw ", PATTERN_SOME},
    [OPERATION_REDUCE_SCATTER] = {" reduce_scatter ireduce_scatter ", PATTERN_ALL},
    [OPERATION_REDUCE_SCATTER_BLOCK] = {" reduce_scatter_block ireduce_scatter_block ", PATTERN_ALL},
    [OPERATION_SCAN] = {" scan iscan ", PATTERN_PREFIX},
    [OPERATION_EXSCAN] = {" exscan iexscan ", PATTERN_PREFIX},
};

enum operation operation_of(const char *timer_name)
{
    if (!g_str_has_prefix(timer_name, "MPI_"))
        return OPERATION_OTHER;
    const char *name = timer_name + strlen("MPI_");
    int length = (int)strcspn(name, "( ");
    if (length > 2 && memcmp(name + length - 2, "_c", 2) == 0) /* the form with large counts */
        length -= 2;
    g_autofree char *word = g_strdup_printf(" %.*s ", length, name);
    word[1] = g_ascii_tolower(word[1]);
    for (int operation = 0; operation < OPERATION_COUNT; operation++)
        if (strstr(operations[operation].names, word))
            return operation;
    return OPERATION_OTHER;
}

enum pattern operation_pattern(enum operation operation)
{
    return operations[operation].pattern;
}
