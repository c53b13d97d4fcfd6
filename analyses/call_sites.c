#include "analyses/call_sites.h"

#include <inttypes.h>

static guint hash_line(gconstpointer item)
{
    const struct model_call_site *site = item;
    return g_str_hash(site->place->function) * 31 + (guint)site->place->line * 1021 + site->timer;
}

static gboolean is_same_line(gconstpointer left, gconstpointer right)
{
    const struct model_call_site *a = left, *b = right;
    return a->timer == b->timer && a->place->line == b->place->line &&
           g_str_equal(a->place->function, b->place->function) && g_str_equal(a->place->file, b->place->file);
}

static void add_site(struct model_call_site *sum, const struct model_call_site *more)
{
    sum->calls += more->calls;
    sum->bytes += more->bytes;
    for (unsigned size_class = 0; size_class < SIZE_CLASSES; size_class++)
        sum->sizes[size_class] += more->sizes[size_class];
    sum->time.sum += more->time.sum;
    sum->time.mean += more->time.mean;
    sum->time.min += more->time.min;
    sum->time.ranks = MAX(sum->time.ranks, more->time.ranks);
    if (more->time.max > sum->time.max) {
        sum->time.max = more->time.max;
        sum->time.max_rank = more->time.max_rank;
    }
    sum->time.max = MAX(sum->time.max, sum->time.mean);
}

GArray *call_sites_by_line(const struct model *model)
{
    /* It never grows past this size, so the table can point into it. */
    GArray *sites = g_array_sized_new(FALSE, FALSE, sizeof(struct model_call_site), model->call_site_count);
    g_autoptr(GHashTable) lines = g_hash_table_new(hash_line, is_same_line);
    for (uint32_t i = 0; i < model->call_site_count; i++) {
        const struct model_call_site *site = &model->call_sites[i];
        if (!model->timers[site->timer].selected)
            continue;
        struct model_call_site *earlier = site->place->line ? g_hash_table_lookup(lines, site) : NULL;
        if (earlier) {
            add_site(earlier, site);
            continue;
        }
        g_array_append_val(sites, *site);
        if (site->place->line)
            g_hash_table_add(lines, &g_array_index(sites, struct model_call_site, sites->len - 1));
    }
    return sites;
}

char *call_site_position(const struct model_place *place)
{
    g_autofree char *file = g_path_get_basename(place->line ? place->file : place->module);
    if (place->line)
        return g_strdup_printf("%s:%d", file, place->line);
    /* Less one, as in the names of stripped functions: that is inside the call, where addr2line wants it. */
    uint64_t offset = place->offset - 1;
    return *place->module ? g_strdup_printf("%s+0x%" PRIx64, file, offset)
                          : g_strdup_printf("0x%" PRIx64, offset);
}
