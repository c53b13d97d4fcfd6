/* Which file a descriptor stands for. The kernel is asked once, so it does not matter how the
 * descriptor was made. */
#include "adapters/io/io.h"
#include "base/text.h"

#include "rts/pair_map.h"
#include "rts/syscall.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { CACHED_DESCRIPTORS = 1 << 16 };

/* NULL where the kernel has to be asked. Only the pages in use take memory. */
static struct io_file *by_descriptor[CACHED_DESCRIPTORS];
static unsigned highest_cached;
static struct io_file not_a_file;

bool io_path_counts(const char *path)
{
    static const char *const others[] = {"/proc/", "/sys/", "/dev/pts/", "/dev/ptmx", "/dev/tty", "/memfd:"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (starts_with(path, others[i]))
            return false;
    return true;
}

/* `path` has room for a NUL after its `length` bytes, which readlink gave. */
static struct io_file *file_at(char *path, ssize_t length)
{
    static const char deleted[] = " (deleted)";
    static struct pair_map by_path;
    if (length <= 0)
        return NULL;
    path[length] = '\0';
    if (path[0] != '/' || !io_path_counts(path))
        return &not_a_file;
    if ((size_t)length >= sizeof deleted && strcmp(path + length - strlen(deleted), deleted) == 0)
        length -= (ssize_t)strlen(deleted);
    struct io_file file = {.path = profiler_string(path, (size_t)length)};
    struct io_file *known = pair_map_get(&by_path, file.path, 0);
    return known ? known : pair_map_keep(&by_path, file.path, 0, &file, sizeof file);
}

/* NULL if the descriptor is not open. A signal handler's stack may have no room for the longest path. */
static __attribute__((noinline)) struct io_file *ask_kernel(int descriptor)
{
    static const char folder[] = "/proc/self/fd/";
    if (rts_is_confined())
        return NULL;
    RTS_KEEP_ERRNO;
    char link[sizeof folder + 3 * sizeof descriptor] = "", *start = link + sizeof link - 1, path[256];
    do
        *--start = (char)('0' + descriptor % 10);
    while (descriptor /= 10);
    start = memcpy(start - (sizeof folder - 1), folder, sizeof folder - 1);
    ssize_t length = readlink(start, path, sizeof path);
    if (length < (ssize_t)sizeof path)
        return file_at(path, length);
    RTS_LOCKED;
    static char long_path[PATH_MAX];
    return file_at(long_path, readlink(start, long_path, sizeof long_path - 1));
}

static void cache(unsigned descriptor, struct io_file *file)
{
    unsigned highest = __atomic_load_n(&highest_cached, __ATOMIC_RELAXED);
    while (descriptor > highest && !__atomic_compare_exchange_n(&highest_cached, &highest, descriptor, true,
                                                                __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    __atomic_store_n(&by_descriptor[descriptor], file, __ATOMIC_RELEASE);
}

static struct io_file *cached(unsigned descriptor)
{
    return descriptor < CACHED_DESCRIPTORS ? __atomic_load_n(&by_descriptor[descriptor], __ATOMIC_ACQUIRE)
                                           : NULL;
}

bool io_is_known_as_other(int descriptor)
{
    return cached((unsigned)descriptor) == &not_a_file;
}

struct io_file *io_file_of(int descriptor)
{
    struct io_file *file = cached((unsigned)descriptor);
    if (unlikely(!file) && descriptor >= 0) {
        file = ask_kernel(descriptor);
        if (descriptor < CACHED_DESCRIPTORS)
            cache((unsigned)descriptor, file);
    }
    return file == &not_a_file ? NULL : file;
}

void io_forget(unsigned first, unsigned last)
{
    unsigned highest = __atomic_load_n(&highest_cached, __ATOMIC_RELAXED);
    for (unsigned descriptor = first; descriptor <= last && descriptor <= highest; descriptor++)
        __atomic_store_n(&by_descriptor[descriptor], NULL, __ATOMIC_RELAXED);
}

static struct map mpi_names;
static bool has_mpi_names;

/* MPI may put a folder before a name, or take a prefix such as "ufs:" from it. */
static uint64_t hash_of_last_part(const char *path)
{
    uint64_t hash = 0;
    for (; *path; path++)
        hash = *path == '/' || *path == ':' ? 0 : pair_hash(hash, (unsigned char)*path);
    return hash;
}

void io_name_mpi_file(const char *name)
{
    if (name && map_set(&mpi_names, hash_of_last_part(name), true))
        __atomic_store_n(&has_mpi_names, true, __ATOMIC_RELAXED);
}

bool io_has_mpi_files(void)
{
    return __atomic_load_n(&has_mpi_names, __ATOMIC_RELAXED);
}

bool io_is_named_to_mpi(const char *path)
{
    return map_get(&mpi_names, hash_of_last_part(path));
}
