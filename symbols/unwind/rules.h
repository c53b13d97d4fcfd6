/* DWARF's call frame instructions, which say for each address where the caller's registers are. */
#ifndef TARRY_SYMBOLS_UNWIND_RULES_H
#define TARRY_SYMBOLS_UNWIND_RULES_H

#include "symbols/unwind/entries.h"

/* The CFA is the stack pointer that the caller had. An expression is given by its distance from the start of
 * the entry's program. */
struct rule {
    enum rule_kind {
        RULE_SAME,
        RULE_UNDEFINED,
        RULE_AT_OFFSET, /* from the CFA */
        RULE_IS_OFFSET,
        RULE_IN_REGISTER,
        RULE_AT_EXPRESSION,
        RULE_IS_EXPRESSION
    } kind;
    int32_t value;
};

struct rules {
    struct rule cfa; /* an expression, or a register to which the offset is added */
    uint64_t cfa_offset;
    struct rule registers[UNWIND_REGISTERS];
};

bool rules_at(const struct frame_entry *entry, uintptr_t address, struct rules *rules);
/* Makes the frame its caller's. */
bool rules_apply(const struct rules *rules, const struct frame_entry *entry,
                 const struct unwind_source *source, struct unwind_frame *frame);

#endif
