#include "reader/support/catalog.h"
#include "reader/tau/rebuild.h"
#include "reader/tau/timers.h"

/* The rows whose paths end in certain names. */
struct ending {
    uint32_t rows, row;
};

struct family {
    uint32_t first_child, next_sibling, depth; /* indexes count from 1 */
};

static size_t count_arrows(const char *path)
{
    size_t count = 0;
    for (; (path = strstr(path, PATH_ARROW)); path += strlen(PATH_ARROW))
        count++;
    return count;
}

/* A child's row repeats all but the first name of a path that has the full length. */
static void note_endings(struct catalog *endings, const struct path_row *rows, uint32_t count)
{
    size_t most_arrows = 1;
    for (uint32_t i = 0; i < count; i++) {
        size_t arrows = count_arrows(rows[i].row->name.text);
        most_arrows = MAX(most_arrows, arrows);
    }
    for (uint32_t i = 0; i < count; i++) {
        const char *path = rows[i].row->name.text;
        if (count_arrows(path) == most_arrows)
            path = strstr(path, PATH_ARROW) + strlen(PATH_ARROW);
        struct ending *ending = catalog_get(endings, path, tau_name_length(path, strlen(path)));
        *ending = (struct ending){ending->rows + 1, i};
    }
}

static uint32_t find_caller(const struct catalog *endings, const struct path_row *row)
{
    const char *path = row->row->name.text, *last_arrow = g_strrstr(path, PATH_ARROW);
    if (!last_arrow)
        return PATH_UNDER_ROOT;
    const struct ending *ending =
        catalog_find(endings, path, tau_name_length(path, (size_t)(last_arrow - path)));
    return ending && ending->rows == 1 ? ending->row : PATH_UNPLACED;
}

uint32_t paths_link(struct path_row *rows, uint32_t count, uint32_t *order)
{
    struct catalog endings;
    catalog_init(&endings, sizeof(struct ending));
    note_endings(&endings, rows, count);
    g_autofree struct family *families = g_new0(struct family, count);
    uint32_t placed = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = rows[i].parent = find_caller(&endings, &rows[i]);
        if (parent == PATH_UNDER_ROOT) {
            order[placed++] = i;
        } else if (parent != PATH_UNPLACED) {
            families[i].next_sibling = families[parent].first_child;
            families[parent].first_child = i + 1;
        }
    }
    catalog_clear(&endings);
    for (uint32_t next = 0; next < placed; next++) {
        const struct family *parent = &families[order[next]];
        for (uint32_t child = parent->first_child; child && parent->depth + 2 < IMAGE_MAX_DEPTH;
             child = families[child - 1].next_sibling) {
            families[child - 1].depth = parent->depth + 1;
            order[placed++] = child - 1;
        }
    }
    return placed;
}
