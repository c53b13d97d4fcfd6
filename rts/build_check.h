/* Tarry's libraries work together only if they are of one build. */
#ifndef TARRY_RTS_BUILD_CHECK_H
#define TARRY_RTS_BUILD_CHECK_H

#include "base/macros.h"
#include "build_name.h"

#include <stdbool.h>

/* If libtarry is of another build, this warns, and the library must only pass calls on. Other builds
 * call it too, so its name and arguments never change. */
bool rts_build_is(const char *build, const char *library) TARRY_PRIVATE(rts_build_is);

#endif
