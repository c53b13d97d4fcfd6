/* The largest paths of the call tree. */
#include "analyses/call_tree.h"
#include "views/html/page.h"

enum { MOST_FRAMES = 10000 };

/* The time above which there are no more than MOST_FRAMES branches. */
static double least_time(const struct call_tree *tree)
{
    guint count = tree->branches->len;
    if (count <= MOST_FRAMES)
        return 0;
    g_autofree struct sortable *branches = g_new0(struct sortable, count);
    for (guint i = 0; i < count; i++)
        branches[i].figures[SORT_TIME] = call_tree_at(tree, i)->time;
    return branches[page_keep_largest(branches, count, MOST_FRAMES)].figures[SORT_TIME];
}

static json_object *frame_row(struct page *page, const struct branch *branch, int64_t parent)
{
    const struct spread *spread = branch->spread;
    double ranks = page->model->rank_count;
    const char *kind = branch->kind == BRANCH_FUNCTION  ? "sampled"
                       : branch->marks & MARK_ESTIMATED ? "estimated"
                                                        : "";
    return PAGE_ARRAY(
        page_integer(parent), page_name(page, branch->name, branch->timer ? branch->timer->flags : 0),
        page_seconds(branch->time), page_seconds(branch->self / ranks), page_number((double)branch->calls),
        page_seconds(spread ? spread->min : 0), page_seconds(spread ? spread->max : 0), json_text(kind));
}

json_object *page_flame(struct page *page)
{
    struct call_tree tree = call_tree_make(page->model, false);
    guint count = tree.branches->len, kept = 0;
    double least = least_time(&tree);
    g_autofree int64_t *places = g_new0(int64_t, count); /* among the rows, or -1 */
    json_object *rows = json_object_new_array();
    for (guint i = 0; i < count; i++) {
        const struct branch *branch = call_tree_at(&tree, i);
        int64_t parent = i ? places[branch->parent] : -1;
        bool shown = i == 0 || (parent >= 0 && (count <= MOST_FRAMES || branch->time > least));
        places[i] = shown ? (int64_t)kept++ : -1;
        if (shown)
            json_object_array_add(rows, frame_row(page, branch, parent));
    }
    call_tree_clear(&tree);
    return PAGE_OBJECT({"rows", rows}, {"omitted", page_integer(count - kept)},
                       {"flat", json_object_new_boolean(!page->model->has_paths)});
}
