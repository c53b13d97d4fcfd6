// What the parts of the soak program share. Nothing that it prints may depend on timing.
#ifndef SOAK_H
#define SOAK_H

#include "cases.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>

#ifdef PROFILING_ON
#include <tarry.h>
#define TIMED(name) TARRY_SCOPE(name)
#else
#define TIMED(name) ((void)0)
#endif

enum { KIB = 1024 };

inline uint64_t mix(uint64_t digest, uint64_t value)
{
    digest = (digest ^ value) * 0x9e3779b97f4a7c15 + 1;
    return digest ^ digest >> 29;
}

struct Dice {
    uint64_t state;
    uint64_t next()
    {
        return state = mix(state, state >> 32);
    }
    unsigned below(unsigned limit)
    {
        return (next() >> 16) % limit;
    }
};

// While one lives, the thread and those that it starts get no signal of the program's.
struct Undisturbed {
    sigset_t before;
    Undisturbed()
    {
        sigset_t all;
        sigfillset(&all);
        sigdelset(&all, SIGSEGV);
        pthread_sigmask(SIG_BLOCK, &all, &before);
    }
    ~Undisturbed()
    {
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
    }
};

extern char *program_path, *plugin_path;
extern bool has_one_lane; // so that a forked child finds none of libc's locks taken

// An activity returns a digest of all that it saw.
typedef uint64_t Activity(Dice &dice);
Activity compute, allocate, load_plugin, throw_and_catch, switch_coroutines, use_files, nap;
Activity short_threads, small_thread, cancelled_thread;
Activity fork_child, terminate_child, vfork_child, spawn_child;
Activity raise_signal, jump_from_fault, jump_at_any_moment, overflow_stack;

uint64_t spin(uint64_t value, unsigned rounds);
uint64_t any_activity(Dice &dice);

pthread_t start_thread(void *(*body)(void *), void *argument, size_t stack_size = 0);
uint64_t join_thread(pthread_t thread);
void start_endless_thread(Dice &dice);

int work_as_child(Dice &dice);

void handle(int number, void (*handler)(int), int flags);
void install_handlers(Dice &dice);
void set_alarms(long microseconds);
timer_t signal_this_thread_in(int number, long microseconds);
uint64_t signal_state();

int end_somehow(Dice &dice);

#endif
