/* DWARF's expressions, which PLT stubs, signal frames and realigned stacks need. */
#ifndef TARRY_SYMBOLS_UNWIND_EXPRESSION_H
#define TARRY_SYMBOLS_UNWIND_EXPRESSION_H

#include "symbols/unwind/cursor.h"

/* `first`, unless it is NULL, is on the expression's stack at the start. */
bool expression_evaluate(struct cursor code, const struct unwind_source *source,
                         const struct unwind_frame *frame, const uintptr_t *first, uintptr_t *result);

#endif
