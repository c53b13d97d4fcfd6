#include "soak.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>

pthread_t start_thread(void *(*body)(void *), void *argument, size_t stack_size)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(!stack_size || pthread_attr_setstacksize(&attributes, stack_size) == 0);
    int error;
    while ((error = pthread_create(&thread, &attributes, body, argument)) == EAGAIN)
        continue; // Linux refuses while another thread is in exec
    CHECK(!error);
    pthread_attr_destroy(&attributes);
    return thread;
}

uint64_t join_thread(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return (uint64_t)result;
}

struct Farewell {
    uint64_t value;
    ~Farewell()
    {
        TIMED("thread-local destructor");
        spin(value, 1000);
    }
};

static void *live_briefly(void *seed)
{
    static thread_local Farewell farewell;
    TIMED("short thread");
    farewell.value = spin((uint64_t)seed, 20000);
    if (farewell.value % 2)
        pthread_exit((void *)farewell.value);
    return (void *)farewell.value;
}

uint64_t short_threads(Dice &dice)
{
    pthread_t threads[4];
    uint64_t digest = 0;
    for (pthread_t &thread : threads)
        thread = start_thread(live_briefly, (void *)dice.next());
    for (pthread_t thread : threads)
        digest = mix(digest, join_thread(thread));
    return digest;
}

static void *live_in_little_room(void *seed)
{
    TIMED("small thread");
    Dice dice = {(uint64_t)seed};
    volatile char ballast[3 * KIB];
    for (volatile char &byte : ballast)
        byte = 1;
    return (void *)mix(dice.below(2) ? compute(dice) : allocate(dice), ballast[0]);
}

uint64_t small_thread(Dice &dice)
{
    Undisturbed undisturbed;
    return join_thread(start_thread(live_in_little_room, (void *)dice.next(), PTHREAD_STACK_MIN));
}

struct Victim {
    enum Way { BEFORE_ITS_FIRST_TIMER, AT_ANY_MOMENT, IN_READ, IN_PAUSE, WAYS } way;
    sem_t is_ready;
    bool is_cancelled;
    uint64_t digest;
    int pipe[2]; // stays empty
};

struct Cleanup {
    uint64_t &digest;
    ~Cleanup()
    {
        TIMED("cleanup");
        digest = mix(digest, 1);
    }
};

static void spin_until_cancelled()
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);
    for (volatile uint64_t value = 0;;)
        value = mix(value, 1);
}

// Timers are no cancellation points, not even a thread's first.
static void *await_cancellation(void *argument)
{
    Victim &victim = *(Victim *)argument;
    Cleanup cleanup = {victim.digest};
    sem_post(&victim.is_ready);
    while (victim.way == Victim::BEFORE_ITS_FIRST_TIMER &&
           !__atomic_load_n(&victim.is_cancelled, __ATOMIC_ACQUIRE))
        sched_yield();
    TIMED("cancelled thread");
    victim.digest = spin(victim.digest, 50000);
    void (*volatile may_throw)() = spin_until_cancelled;
    if (victim.way == Victim::AT_ANY_MOMENT)
        may_throw();
    char byte;
    CHECK((victim.way == Victim::IN_READ ? read(victim.pipe[0], &byte, 1) : pause()) >= 0);
    return nullptr;
}

uint64_t cancelled_thread(Dice &dice)
{
    Undisturbed undisturbed;
    Victim victim = {(Victim::Way)dice.below(Victim::WAYS), {}, false, dice.next(), {}};
    sem_init(&victim.is_ready, 0, 0);
    CHECK(pipe2(victim.pipe, O_CLOEXEC) == 0);
    pthread_t thread = start_thread(await_cancellation, &victim);
    CHECK(sem_wait(&victim.is_ready) == 0);
    uint64_t digest = spin(dice.next(), dice.below(150000));
    CHECK(pthread_cancel(thread) == 0);
    __atomic_store_n(&victim.is_cancelled, true, __ATOMIC_RELEASE);
    CHECK(join_thread(thread) == (uint64_t)PTHREAD_CANCELED);
    CHECK(close(victim.pipe[0]) == 0 && close(victim.pipe[1]) == 0);
    return mix(digest, victim.digest);
}

static void *never_end(void *seed)
{
    Dice dice = {(uint64_t)seed};
    Activity *const harmless_at_exit[] = {compute, allocate, use_files, small_thread};
    for (;;)
        harmless_at_exit[dice.below(4)](dice);
}

void start_endless_thread(Dice &dice)
{
    pthread_detach(start_thread(never_end, (void *)dice.next()));
}
