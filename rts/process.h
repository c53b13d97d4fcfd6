/* What the system says about this process. */
#ifndef TARRY_RTS_PROCESS_H
#define TARRY_RTS_PROCESS_H

#include "rts/rts.h"

/* Notes the clock, folder and stderr that the process starts with. Only the first call acts. */
void rts_process_load(void);

/* Absolute; "" if unknown. */
const char *rts_executable(void);

enum process_role {
    ROLE_TOOL,      /* a shell, launcher or small utility of a job script */
    ROLE_BYSTANDER, /* measured from its first timer or MPI call */
    ROLE_SUBJECT,   /* what a launcher was asked to measure, or a program of the user's under it */
};
enum process_role rts_process_role(void);

struct process_status {
    uint64_t memory_kib, peak_memory_kib; /* resident; 0 if unknown */
    unsigned live_threads;                /* 0 if unknown */
    bool main_has_ended;
};
/* Safe in a signal handler. */
struct process_status rts_process_status(void);

/* Nanoseconds that the main thread has run or been ready to; 0 if unknown. */
uint64_t rts_time_awake(void);

enum { RTS_MAX_CPUS = 8192, RTS_LIST_SIZE = 2048 };

/* Where the thread may run, as in "0-3,8"; "" if it has ended. */
void rts_thread_cpus(pid_t thread, char list[RTS_LIST_SIZE]);

#endif
