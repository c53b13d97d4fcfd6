/* Exits with 0 if the kernel lets this process count its instructions. */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
    struct perf_event_attr instructions = {.type = PERF_TYPE_HARDWARE,
                                           .size = sizeof instructions,
                                           .config = PERF_COUNT_HW_INSTRUCTIONS,
                                           .exclude_kernel = 1,
                                           .exclude_hv = 1};
    return syscall(SYS_perf_event_open, &instructions, 0, -1, -1, 0) < 0;
}
