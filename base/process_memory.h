#ifndef TARRY_BASE_PROCESS_MEMORY_H
#define TARRY_BASE_PROCESS_MEMORY_H

#include <stdint.h>
#include <sys/types.h>

/* Resident memory; 0 if unknown. */
struct process_memory {
    uint64_t now_kib, peak_kib;
};

/* Of the calling process if `pid` is 0. Safe in a signal handler, but for errno. */
struct process_memory process_memory(pid_t pid);

#endif
