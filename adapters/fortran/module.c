/* The procedures of include/tarry/tarry.f90 that take a string or a handle. */
#include "adapters/fortran/fortran.h"

/* The spelling without an underscore is the C function's own name. */
#define PROCEDURE(name, parameters)       \
    static void name##_body parameters;   \
    FORTRAN_ALIAS(name##_, name##_body);  \
    FORTRAN_ALIAS(name##__, name##_body); \
    static void name##_body parameters

PROCEDURE(tarry_start, (const char *text, fortran_length length))
{
    fortran_start(text, length);
}

PROCEDURE(tarry_stop, (const char *text, fortran_length length))
{
    fortran_stop(text, length);
}

static __attribute__((noinline)) void find_timer(fortran_handle *handle, const char *text,
                                                 const char *group_text, fortran_length length,
                                                 fortran_length group_length)
{
    FORTRAN_NAME(name, text, length);
    FORTRAN_NAME(group, group_text ? group_text : "", group_text ? group_length : 0);
    group = *group ? group : "TAU_USER";
    handle_store(handle, tarry_timer_find(name, "", tarry_group(group), group, 0));
}

PROCEDURE(tarry_timer_create, (fortran_handle * handle, const char *text, const char *group_text,
                               fortran_length length, fortran_length group_length))
{
    if (unlikely(!handle_load(handle)))
        find_timer(handle, text, group_text, length, group_length);
}

PROCEDURE(tarry_timer_start, (const fortran_handle *handle))
{
    handle_start(handle);
}

PROCEDURE(tarry_timer_stop, (const fortran_handle *handle))
{
    handle_stop(handle);
}

PROCEDURE(tarry_timer_totals, (const fortran_handle *handle, struct tarry_totals *totals))
{
    const tarry_timer *timer = handle_load(handle);
    *totals = timer ? tarry_timer_totals(timer, tarry_thread(), 0) : (struct tarry_totals){0};
}

PROCEDURE(tarry_parameter, (const char *text, const int *value, fortran_length length))
{
    FORTRAN_NAME(name, text, length);
    tarry_parameter(name, *value);
}

PROCEDURE(tarry_event_add, (const char *text, const double *value, fortran_length length))
{
    FORTRAN_NAME(name, text, length);
    tarry_event_add(tarry_event_find(name), *value);
}

PROCEDURE(tarry_event_add_here, (const char *text, const double *value, fortran_length length))
{
    FORTRAN_NAME(name, text, length);
    tarry_event_add_here(tarry_event_find(name), *value);
}

PROCEDURE(tarry_groups_enable, (const char *text, fortran_length length))
{
    FORTRAN_NAME(name, text, length);
    tarry_groups_enable(tarry_group(name));
}

PROCEDURE(tarry_groups_disable, (const char *text, fortran_length length))
{
    FORTRAN_NAME(name, text, length);
    tarry_groups_disable(tarry_group(name));
}

PROCEDURE(tarry_metadata, (const char *key_text, const char *value_text, fortran_length key_length,
                           fortran_length value_length))
{
    FORTRAN_NAME(key, key_text, key_length);
    JOINED(value);
    tarry_metadata(key, fortran_text(&value, value_text, value_length));
}

PROCEDURE(tarry_dump, (const char *text, fortran_length length))
{
    JOINED(prefix);
    tarry_dump(text ? fortran_text(&prefix, text, length) : NULL);
}
