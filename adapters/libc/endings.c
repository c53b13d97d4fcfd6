/* The ways of ending that skip exit handlers. */
#include "profiler/process/endings.h"
#include "adapters/libc/next.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static __typeof__(&_exit) real_exit;

__attribute__((constructor(101))) static void find_exit(void)
{
    real_exit = NEXT(_exit);
}

INTERPOSED void _exit(int status)
{
    endings_quit(status);
    (real_exit ? real_exit : NEXT(_exit))(status);
    __builtin_unreachable();
}

INTERPOSED void _Exit(int status)
{
    _exit(status);
}

INTERPOSED void quick_exit(int status)
{
    endings_announce(IMAGE_QUIT, status & 0xff);
    NEXT(quick_exit)(status);
    __builtin_unreachable();
}

#define REPLACE(path, call) \
    endings_replace(path);  \
    int result = call;      \
    endings_retract();      \
    return result

/* These two are looked up early: a child of fork or vfork may not use the loader. */
static __typeof__(&execve) real_execve, real_execvpe;

__attribute__((constructor(101))) static void find_exec(void)
{
    real_execve = NEXT(execve);
    real_execvpe = NEXT(execvpe);
}

INTERPOSED int execve(const char *path, char *const arguments[], char *const environment[])
{
    REPLACE(path, (real_execve ? real_execve : NEXT(execve))(path, arguments, environment));
}

INTERPOSED int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    REPLACE(strchr(file, '/') ? file : NULL,
            (real_execvpe ? real_execvpe : NEXT(execvpe))(file, arguments, environment));
}

INTERPOSED int fexecve(int file, char *const arguments[], char *const environment[])
{
    REPLACE(NULL, NEXT(fexecve)(file, arguments, environment));
}

INTERPOSED int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

INTERPOSED int execvp(const char *file, char *const arguments[])
{
    return execvpe(file, arguments, environ);
}

static int exec_list(__typeof__(&execve) exec, bool has_environment, const char *path, const char *first,
                     va_list rest)
{
    size_t count = 1;
    va_list counting;
    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char *arguments[count];
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(path, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(name, exec, has_environment)                            \
    INTERPOSED int name(const char *path, const char *first, ...)         \
    {                                                                     \
        va_list rest;                                                     \
        va_start(rest, first);                                            \
        int result = exec_list(exec, has_environment, path, first, rest); \
        va_end(rest);                                                     \
        return result;                                                    \
    }

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)
