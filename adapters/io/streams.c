/* C's streams reach the kernel from inside libc, where nothing can stand in for read and write. They
 * do so through tables of functions, though, so Tarry puts its own there. That sees every stream
 * function, even those that are macros, and costs nothing while a buffer has room. */
#include "adapters/io/io.h"
#include "adapters/libc/next.h"

#include <link.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TABLE_SLOTS = 21 };

static ssize_t (*real_read)(FILE *, void *, ssize_t);
static ssize_t (*real_write)(FILE *, const void *, ssize_t);
static off64_t (*real_seek)(FILE *, off64_t, int);
static int (*real_close)(FILE *);

static ssize_t stream_read(FILE *stream, void *data, ssize_t size)
{
    struct io_call call = io_begin(IO_READ, stream->_fileno);
    ssize_t result = real_read(stream, data, size);
    io_end(&call, result);
    return result;
}

static ssize_t stream_write(FILE *stream, const void *data, ssize_t size)
{
    struct io_call call = io_begin(IO_WRITE, stream->_fileno);
    ssize_t result = real_write(stream, data, size);
    io_end(&call, result);
    return result;
}

static off64_t stream_seek(FILE *stream, off64_t to, int whence)
{
    struct io_call call = io_begin(IO_SEEK, stream->_fileno);
    off64_t result = real_seek(stream, to, whence);
    io_end(&call, 0);
    return result;
}

static int stream_close(FILE *stream)
{
    int fd = stream->_fileno;
    struct io_call call = io_begin(IO_CLOSE, fd);
    int result = real_close(stream);
    io_end_close(&call, fd);
    return result;
}

struct protection {
    uintptr_t page, page_size;
    bool is_data, is_locked;
};

/* The loader makes the whole pages of a module's RELRO part read-only. */
static int find_protection(struct dl_phdr_info *info, size_t info_size, void *data)
{
    (void)info_size;
    struct protection *wanted = data;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        uintptr_t start = (info->dlpi_addr + part->p_vaddr) & -wanted->page_size;
        uintptr_t end = info->dlpi_addr + part->p_vaddr + part->p_memsz;
        if (part->p_type == PT_LOAD && part->p_flags & PF_W)
            wanted->is_data |= start <= wanted->page && wanted->page < end;
        if (part->p_type == PT_GNU_RELRO)
            wanted->is_locked |= start <= wanted->page && wanted->page < (end & -wanted->page_size);
    }
    return wanted->is_data;
}

/* Changes only a slot that holds the very function expected. */
static bool replace(void **table, void *real, void *own)
{
    void **slot = table;
    while (table && slot < table + TABLE_SLOTS && *slot != real)
        slot++;
    if (!table || !real || slot == table + TABLE_SLOTS)
        return false;
    struct protection place = {.page_size = (uintptr_t)sysconf(_SC_PAGESIZE)};
    place.page = (uintptr_t)slot & -place.page_size;
    if (!dl_iterate_phdr(find_protection, &place) ||
        (place.is_locked && mprotect((void *)place.page, place.page_size, PROT_READ | PROT_WRITE) != 0))
        return false;
    __atomic_store_n(slot, own, __ATOMIC_RELEASE);
    if (place.is_locked)
        mprotect((void *)place.page, place.page_size, PROT_READ);
    return true;
}

static bool watch_table(const char *name)
{
    void **table = dlsym(RTLD_NEXT, name);
    return replace(table, real_close, stream_close) && replace(table, real_read, stream_read) &&
           replace(table, real_write, stream_write) && replace(table, real_seek, stream_seek);
}

static FILE **all_streams;
static void (*lock_streams)(void), (*unlock_streams)(void);

void io_watch_streams(void)
{
    static bool is_done;
    if (__atomic_exchange_n(&is_done, true, __ATOMIC_RELAXED))
        return;
    RTS_KEEP_ERRNO;
    RTS_KEEP_DLERROR;
    real_read = dlsym(RTLD_NEXT, "_IO_file_read");
    real_write = dlsym(RTLD_NEXT, "_IO_file_write");
    real_seek = dlsym(RTLD_NEXT, "_IO_file_seek");
    real_close = dlsym(RTLD_NEXT, "_IO_file_close");
    lock_streams = dlsym(RTLD_NEXT, "_IO_list_lock");
    unlock_streams = dlsym(RTLD_NEXT, "_IO_list_unlock");
    if (watch_table("_IO_file_jumps") && watch_table("_IO_wfile_jumps"))
        all_streams = dlsym(RTLD_DEFAULT, "_IO_list_all");
    else
        rts_warn("this C library does not show the I/O of its streams (fread, fprintf and the like)");
}

/* Walks the list as libc itself does at exit. */
void io_flush_streams(void)
{
    if (!all_streams || !lock_streams || !unlock_streams)
        return;
    RTS_KEEP_ERRNO;
    lock_streams();
    for (FILE *stream = *all_streams; stream; stream = stream->_chain) {
        if (__fpending(stream) && io_file_of(stream->_fileno) && ftrylockfile(stream) == 0) {
            fflush_unlocked(stream);
            funlockfile(stream);
        }
    }
    unlock_streams();
}

#define OPEN(name, parameters, arguments)                  \
    INTERPOSED FILE *name parameters                       \
    {                                                      \
        struct io_call call = io_begin_open(path);         \
        FILE *result = NEXT(name) arguments;               \
        io_end_open(&call, result ? result->_fileno : -1); \
        return result;                                     \
    }
#define OPENS(bits)                                                       \
    OPEN(fopen##bits, (const char *path, const char *mode), (path, mode)) \
    OPEN(freopen##bits, (const char *path, const char *mode, FILE *stream), (path, mode, stream))

OPENS()
OPENS(64)

INTERPOSED int pclose(FILE *stream)
{
    unsigned fd = (unsigned)stream->_fileno;
    int result = NEXT(pclose)(stream);
    io_forget(fd, fd);
    return result;
}
