/* Emits ITT, and knows nothing of Tarry. */
#include <ittnotify.h>
#include <pthread.h>
#include <stdint.h>

static __itt_domain *domain;

#define NAME(text) __itt_string_handle_create(text)
#define ID(number) __itt_id_make(&domain, number)

static void task(const char *name, __itt_id id, __itt_id parent)
{
    __itt_task_begin(domain, id, parent, NAME(name));
    __itt_task_end(domain);
}

static void *work(void *unused)
{
    __itt_thread_set_name("worker");
    task("by parent id", __itt_null, ID(1));
    task("by relation", ID(2), __itt_null);
    __itt_task_end_overlapped(domain, ID(8));
    return unused;
}

static pthread_barrier_t turn;

static void *work_later(void *unused)
{
    pthread_barrier_wait(&turn);
    return work(unused);
}

int main(void)
{
    domain = __itt_domain_create("my.domain");
    __itt_string_handle *outer = NAME("outer");
    pthread_t thread;
    pthread_barrier_init(&turn, NULL, 2);
    pthread_create(&thread, NULL, work_later, NULL);

    __itt_task_begin(domain, ID(1), __itt_null, outer);
    for (int32_t i = 1; i <= 3; i++) {
        __itt_task_begin(domain, __itt_null, __itt_null, NAME("inner"));
        __itt_metadata_add(domain, __itt_null, NAME("size"), __itt_metadata_s32, 1, &i);
        __itt_task_end(domain);
    }
    double pair[] = {0.5, 1.5};
    __itt_metadata_add(domain, ID(1), NAME("pair"), __itt_metadata_double, 2, pair);
    __itt_metadata_str_add(domain, __itt_null, NAME("file"), "a.png and more", 5);
    __itt_metadata_str_add_with_scope(domain, __itt_scope_global, NAME("build"), "release", 0);
    __itt_marker(domain, __itt_null, NAME("marker"), __itt_scope_task);
    __itt_relation_add_to_current(domain, __itt_relation_is_parent_of, ID(2));
    __itt_relation_add(domain, ID(3), __itt_relation_is_dependent_on, ID(2));
    __itt_relation_add(domain, ID(1), __itt_relation_is_dependent_on, ID(99));
    __itt_task_begin_overlapped(domain, ID(8), __itt_null, NAME("transfer"));
    __itt_task_begin_overlapped(domain, ID(9), __itt_null, NAME("transfer"));
    pthread_barrier_wait(&turn);
    pthread_join(thread, NULL);
    __itt_task_end(domain);
    __itt_task_end_overlapped(domain, ID(9));
    __itt_task_end(domain); /* one too many */

    task("last", ID(3), __itt_null);
    __itt_task_begin_fn(domain, __itt_null, __itt_null, (void *)work_later);
    __itt_task_end(domain);
    __itt_pause();
    task("paused", __itt_null, __itt_null);
    __itt_resume();

    __itt_counter counter = __itt_counter_create("queue", "my.domain");
    uint64_t ten = 10;
    __itt_counter_set_value(counter, &ten);
    __itt_counter_inc_delta(counter, 5);
    __itt_counter_dec(counter);

    __itt_event event = __itt_event_create("event", 5);
    __itt_event_start(event);
    __itt_event_start(event);
    __itt_event_end(event);
    for (int i = 0; i < 4; i++) {
        __itt_frame_begin_v3(domain, NULL);
        __itt_frame_end_v3(domain, NULL);
    }
    return 0;
}
