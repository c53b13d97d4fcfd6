/* The runtime's lock puts a cancellation off, and then lets it happen as it would have. */
#include "rts/rts.h"

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum stage { STARTED, LOCKED, CANCELLED, LEAVING };
static enum stage stage;

static void await(enum stage wanted)
{
    while (__atomic_load_n(&stage, __ATOMIC_ACQUIRE) != wanted)
        sched_yield();
}

static void *hold_lock(void *unused)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); /* as libc does around a blocking call */
    RTS_LOCKED;
    __atomic_store_n(&stage, LOCKED, __ATOMIC_RELEASE);
    await(CANCELLED);
    __atomic_store_n(&stage, LEAVING, __ATOMIC_RELEASE);
    return unused;
}

static void a_holder_is_cancelled_when_it_lets_go(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip(); /* it leaves the frames that a cancellation unwinds poisoned */
#endif
    pthread_t thread;
    void *result = NULL;
    assert_int_equal(pthread_create(&thread, NULL, hold_lock, NULL), 0);
    await(LOCKED);
    assert_int_equal(pthread_cancel(thread), 0);
    __atomic_store_n(&stage, CANCELLED, __ATOMIC_RELEASE);
    assert_int_equal(pthread_join(thread, &result), 0);
    assert_ptr_equal(result, PTHREAD_CANCELED);
    assert_int_equal(__atomic_load_n(&stage, __ATOMIC_ACQUIRE), LEAVING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_holder_is_cancelled_when_it_lets_go)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
