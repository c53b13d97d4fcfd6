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

static void add_frame(struct page *page, const struct branch *branch, int64_t parent)
{
    const struct spread *spread = branch->spread;
    double ranks = page->model->rank_count;
    const char *kind = branch->kind == BRANCH_FUNCTION  ? "sampled"
                       : branch->marks & MARK_ESTIMATED ? "estimated"
                                                        : "";
    struct json *json = page->json;
    json_begin_array(json, NULL);
    json_number(json, NULL, (double)parent);
    json_count(json, NULL, page_name(page, branch->name, branch->timer ? branch->timer->flags : 0));
    json_seconds(json, NULL, branch->time);
    json_seconds(json, NULL, branch->self / ranks);
    json_count(json, NULL, branch->calls);
    json_seconds(json, NULL, spread ? spread->min : 0);
    json_seconds(json, NULL, spread ? spread->max : 0);
    json_text(json, NULL, kind);
    json_end_array(json);
}

void page_flame(struct page *page)
{
    struct call_tree tree = call_tree_make(page->model, false);
    guint count = tree.branches->len, kept = 0;
    double least = least_time(&tree);
    g_autofree int64_t *places = g_new0(int64_t, count); /* among the rows, or -1 */
    json_begin_object(page->json, "flame");
    json_begin_array(page->json, "rows");
    for (guint i = 0; i < count; i++) {
        const struct branch *branch = call_tree_at(&tree, i);
        int64_t parent = i ? places[branch->parent] : -1;
        bool shown = i == 0 || (parent >= 0 && (count <= MOST_FRAMES || branch->time > least));
        places[i] = shown ? (int64_t)kept++ : -1;
        if (shown)
            add_frame(page, branch, parent);
    }
    call_tree_clear(&tree);
    json_end_array(page->json);
    json_count(page->json, "omitted", count - kept);
    json_flag(page->json, "flat", !page->model->has_paths);
    json_end_object(page->json);
}
