/* clang calls no exit hook for a function that an exception leaves, so those calls are ended where
 * it is caught. */
#ifndef TARRY_ADAPTERS_HOOKS_CATCHES_H
#define TARRY_ADAPTERS_HOOKS_CATCHES_H

#include <tarry.h>

/* `site` is the address after a handler's call of __cxa_begin_catch. */
TARRY_EXPORT void tarry_hooks_catch(const void *site);

#endif
