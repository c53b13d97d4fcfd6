/* The parts of the ITT collector. Those named itt_* have the signatures of ITT's __itt_* calls. */
#ifndef TARRY_ADAPTERS_ITT_COLLECTOR_H
#define TARRY_ADAPTERS_ITT_COLLECTOR_H

#include "adapters/itt/abi.h"
#include "adapters/regions/region.h"
#include "profiler/thread.h"
#include "rts/pair_map.h"

typedef struct itt_domain itt_domain;
typedef const struct itt_string itt_string;
typedef struct itt_id itt_id;

static inline const char *text_of(itt_string *string)
{
    return string && string->text ? string->text : "(null)";
}

/* tasks.c */

void itt_task_group(itt_domain *domain, itt_id id, itt_id parent, itt_string *name);
void itt_task_begin(itt_domain *domain, itt_id id, itt_id parent, itt_string *name);
void itt_task_begin_fn(itt_domain *domain, itt_id id, itt_id parent, void *function);
void itt_task_end(itt_domain *domain);
void itt_marker(itt_domain *domain, itt_id id, itt_string *name, enum itt_scope scope);
void itt_relation_add(itt_domain *domain, itt_id head, enum itt_relation relation, itt_id tail);
void itt_relation_add_to_current(itt_domain *domain, enum itt_relation relation, itt_id tail);
/* The call path of the task or group, if another thread has it; else 0. */
tarry_parent tasks_foreign_path(itt_id id);

/* overlapped.c */

void itt_span_begin(itt_domain *domain, itt_id id, itt_id parent, itt_string *name);
void itt_span_end(itt_domain *domain, itt_id id);
void itt_frame_begin(itt_domain *domain, const itt_id *id);
void itt_frame_end(itt_domain *domain, const itt_id *id);
int itt_event_create(const char *name, int length);
int itt_event_start(int event);
int itt_event_end(int event);

/* recent.c: what is remembered of ids, of which a program may make any number. */

struct known_id {
    uint64_t key;
    tarry_timer *timer;          /* NULL for a group */
    tarry_parent path;           /* under which work for it belongs */
    const struct thread *thread; /* that has this path */
    uint64_t number;             /* a span's start, or a frame's number */
    const void *site;            /* of a span */
    bool is_held;
};

enum id_table { IDS_OF_TASKS, IDS_OF_GROUPS, IDS_AWAITED, IDS_OF_SPANS, IDS_OF_FRAMES, ID_TABLES };

/* The entry is kept until it is released, and then until a newer one needs its place. NULL if
 * there is no room. */
struct known_id *recent_hold(enum id_table table, itt_id id, struct known_id facts);
void recent_release(struct known_id *entry);
/* All zeroes if the id is unknown. */
struct known_id recent_find(enum id_table table, itt_id id);
/* The same for an entry that is held, which this releases and forgets. */
struct known_id recent_take(enum id_table table, itt_id id);
uint64_t recent_key(itt_id id);

/* relations.c: relations between tasks count as events, once both tasks have names. */

/* A NULL timer is that of a task which has not begun. */
void relations_add(itt_id head, tarry_timer *head_timer, enum itt_relation relation, itt_id tail,
                   tarry_timer *tail_timer);
void relations_task_began(itt_id id, tarry_timer *timer);
/* Counts those whose tasks never began. */
void relations_flush(void);

/* values.c */

void itt_metadata_add(itt_domain *domain, itt_id id, itt_string *key, enum itt_type type, size_t count,
                      void *data);
void itt_metadata_str_add(itt_domain *domain, itt_id id, itt_string *key, const char *text, size_t length);
void itt_metadata_add_with_scope(itt_domain *domain, enum itt_scope scope, itt_string *key,
                                 enum itt_type type, size_t count, void *data);
void itt_metadata_str_add_with_scope(itt_domain *domain, enum itt_scope scope, itt_string *key,
                                     const char *text, size_t length);
struct itt_counter *itt_counter_create(const char *name, const char *domain);
struct itt_counter *itt_counter_create_typed(const char *name, const char *domain, enum itt_type type);
struct itt_counter *itt_counter_create_v3(itt_domain *domain, const char *name, enum itt_type type);
void itt_counter_inc(struct itt_counter *counter);
void itt_counter_dec(struct itt_counter *counter);
void itt_counter_inc_delta(struct itt_counter *counter, uint64_t delta);
void itt_counter_dec_delta(struct itt_counter *counter, uint64_t delta);
void itt_counter_set_value(struct itt_counter *counter, void *value);
void itt_counter_inc_v3(itt_domain *domain, itt_string *name);
void itt_counter_dec_v3(itt_domain *domain, itt_string *name);
void itt_counter_inc_delta_v3(itt_domain *domain, itt_string *name, uint64_t delta);
void itt_counter_dec_delta_v3(itt_domain *domain, itt_string *name, uint64_t delta);

/* tbb.c: oneTBB describes its flow graphs with the same calls, in a domain of their own.
 * Those that return a truth value say whether the call was about a graph. */

bool tbb_is_flow_domain(itt_domain *domain);
void tbb_declare(itt_id id, itt_id parent, const char *type);
void tbb_rename(itt_id id, const char *name);
void tbb_relate(itt_id head, enum itt_relation relation, itt_id tail);
bool tbb_begin(itt_id id);
void tbb_reserve(itt_id id);
void tbb_release(itt_id id);

#endif
