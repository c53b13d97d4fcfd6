/* Times calls on files, and counts their bytes. Sockets, pipes, terminals, /proc and /sys are no
 * files here. All of this leaves errno alone and is safe in a signal handler. */
#ifndef TARRY_ADAPTERS_IO_IO_H
#define TARRY_ADAPTERS_IO_IO_H

#include "profiler/profiler.h"

/* Each variant goes by the name of its family: pread64 and readv are reads. */
enum io_operation {
    IO_READ,
    IO_WRITE,
    IO_COPY,
    IO_OPEN,
    IO_CLOSE,
    IO_SEEK,
    IO_SYNC,
    IO_RESIZE,
    IO_SUSPEND,
    IO_OPERATIONS
};

struct io_file {
    image_string_id path;
    image_string_id events[2]; /* by FILE_READ and FILE_WRITE, once needed */
    bool is_of_mpi_io;         /* the program has opened it through MPI */
};

struct io_call {
    bool is_counted, is_named_to_mpi;
    enum io_operation operation;
    tarry_timer *timer; /* NULL within MPI, whose time it is */
    struct io_file *file;
    uint32_t node;
    uint64_t start;
};

/* files.c */

/* Whether a call on this path may be one on a file. */
bool io_path_counts(const char *path);
/* NULL if the descriptor is not a file's. */
struct io_file *io_file_of(int descriptor);
/* True only if io_file_of would give NULL, without asking the kernel. */
bool io_is_known_as_other(int descriptor);
/* Call it when descriptors have been closed or replaced. */
void io_forget(unsigned first, unsigned last);

/* Of the files that MPI opens, only those that the program has named to it are the program's. */
void io_name_mpi_file(const char *name);
bool io_has_mpi_files(void);
bool io_is_named_to_mpi(const char *path);

/* calls.c */

struct io_call io_begin(enum io_operation operation, int descriptor);
/* `result` is the number of bytes for a read or write, or below 0. */
void io_end(const struct io_call *call, ssize_t result);
void io_end_close(const struct io_call *call, int descriptor);

struct io_call io_begin_open(const char *path);
void io_end_open(const struct io_call *call, int descriptor);

/* Either side may be a socket or a pipe. */
struct io_call io_begin_copy(int from, int to);
void io_end_copy(const struct io_call *call, int from, int to, ssize_t result);

/* streams.c */

/* From now on, the calls that C's streams make are counted too. */
void io_watch_streams(void);
/* Writes what the streams of files still hold: exit would do so only after the profile is saved. */
void io_flush_streams(void);

#endif
