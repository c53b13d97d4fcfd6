/* Another tool's collector: it prints what it is told. With -DTABLE it fills in the client's table,
 * as present collectors do; without, it only exports its functions. */
#include "adapters/itt/abi.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

struct itt_domain *__itt_domain_create(const char *name)
{
    static struct itt_domain domain = {.is_enabled = 1};
    printf("domain %s\n", name);
    return &domain;
}

char *__itt_string_handle_create(const char *text)
{
    static char texts[64][64];
    static int count;
    return strncpy(texts[count++ % 64], text, 63);
}

void __itt_task_begin(void *domain, struct itt_id id, struct itt_id parent, const char *name)
{
    printf("begin %s\n", domain && itt_is_null(id) && itt_is_null(parent) ? name : "?");
    errno = EIO;
}

void __itt_task_end(void *domain)
{
    puts(domain ? "end" : "?");
    errno = EIO;
}

#ifdef TABLE
static struct itt_id open_span;

void __itt_task_begin_overlapped(void *domain, struct itt_id id, struct itt_id parent, const char *name)
{
    printf("begin overlapped %s\n", domain && !itt_is_null(id) && itt_is_null(parent) ? name : "?");
    open_span = id;
}

void __itt_task_end_overlapped(void *domain, struct itt_id id)
{
    puts(domain && memcmp(&id, &open_span, sizeof id) == 0 ? "end overlapped" : "?");
}

void __itt_marker(void *domain, struct itt_id id, const char *name)
{
    printf("marker %s\n", domain && itt_is_null(id) ? name : "?");
}

void __itt_metadata_add(void *domain, struct itt_id id, const char *key, int type, size_t count, void *data)
{
    printf("%s %.15g\n", domain && itt_is_null(id) && count == 1 ? key : "?",
           type == ITT_S64 ? (double)*(int64_t *)data : *(double *)data);
}

void __itt_metadata_str_add(void *domain, struct itt_id id, const char *key, const char *text, size_t length)
{
    printf("%s %.*s", domain && itt_is_null(id) ? key : "?", (int)length, text);
}

void __itt_api_init(struct itt_client *client, int groups)
{
    pthread_mutex_lock(&client->mutex);
    for (const struct itt_function *function = client->functions; function->name; function++)
        *function->pointer = function->group & groups ? dlsym(client->library, function->name) : NULL;
    pthread_mutex_unlock(&client->mutex);
}
#endif
