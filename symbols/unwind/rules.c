#include "symbols/unwind/rules.h"

#include "symbols/unwind/expression.h"
#include "symbols/unwind/frame.h"

enum instruction {
    NOP,
    SET_LOC,
    ADVANCE_LOC1,
    ADVANCE_LOC2,
    ADVANCE_LOC4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    DEF_CFA_EXPRESSION,
    EXPRESSION,
    OFFSET_EXTENDED_SF,
    DEF_CFA_SF,
    DEF_CFA_OFFSET_SF,
    VAL_OFFSET,
    VAL_OFFSET_SF,
    VAL_EXPRESSION,
    NEGATE_RA_STATE_WITH_PC = 0x2c,
    NEGATE_RA_STATE,
    GNU_ARGS_SIZE,
    GNU_NEGATIVE_OFFSET_EXTENDED,
    /* These three hold an operand in their low bits. */
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0
};
enum { OPERAND = 0x3f, MOST_REMEMBERED = 6 };

struct interpreter {
    const struct frame_entry *entry;
    struct cursor cursor;
    uintptr_t location;
    struct rules *rules, initial, remembered[MOST_REMEMBERED];
    size_t depth;
};

static struct rule make_rule(struct interpreter *run, enum rule_kind kind, uint64_t value)
{
    if ((int64_t)value != (int32_t)value)
        cursor_fail(&run->cursor);
    return (struct rule){kind, (int32_t)value};
}

static struct rule take_expression(struct interpreter *run, enum rule_kind kind)
{
    uint64_t distance = (uint64_t)run->cursor.at - run->entry->program.at;
    cursor_block(&run->cursor);
    return make_rule(run, kind, distance);
}

/* The instructions whose first operand is a register. Vector registers are passed over. */
static void change_register(struct interpreter *run, enum instruction instruction, uint64_t number)
{
    struct cursor *cursor = &run->cursor;
    uint64_t factor = run->entry->data_factor;
    struct rule rule = {RULE_SAME, 0};
    switch (instruction) {
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SF:
        rule =
            make_rule(run, RULE_AT_OFFSET, cursor_leb128(cursor, instruction == OFFSET_EXTENDED_SF) * factor);
        break;
    case GNU_NEGATIVE_OFFSET_EXTENDED:
        rule = make_rule(run, RULE_AT_OFFSET, -cursor_uleb(cursor) * factor);
        break;
    case VAL_OFFSET:
    case VAL_OFFSET_SF:
        rule = make_rule(run, RULE_IS_OFFSET, cursor_leb128(cursor, instruction == VAL_OFFSET_SF) * factor);
        break;
    case REGISTER:
        rule = make_rule(run, RULE_IN_REGISTER, cursor_uleb(cursor));
        break;
    case EXPRESSION:
        rule = take_expression(run, RULE_AT_EXPRESSION);
        break;
    case VAL_EXPRESSION:
        rule = take_expression(run, RULE_IS_EXPRESSION);
        break;
    case RESTORE_EXTENDED:
        if (number < UNWIND_REGISTERS)
            rule = run->initial.registers[number];
        break;
    case UNDEFINED:
        rule.kind = RULE_UNDEFINED;
        break;
    case SAME_VALUE:
        break;
    default:
        cursor_fail(cursor);
    }
    if (number < UNWIND_REGISTERS)
        run->rules->registers[number] = rule;
}

static void execute(struct interpreter *run)
{
    struct cursor *cursor = &run->cursor;
    struct rules *rules = run->rules;
    uint8_t byte = cursor_byte(cursor);
    enum instruction instruction = byte > OPERAND ? byte & ~OPERAND : byte;
    switch (instruction) {
    case ADVANCE_LOC:
        run->location += (byte & OPERAND) * run->entry->code_factor;
        break;
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        run->location +=
            cursor_unsigned(cursor, 1U << (instruction - ADVANCE_LOC1)) * run->entry->code_factor;
        break;
    case SET_LOC:
        run->location = cursor_pointer(cursor, run->entry->encoding);
        break;
    case REMEMBER_STATE:
        if (run->depth < MOST_REMEMBERED)
            run->remembered[run->depth++] = *rules;
        else
            cursor_fail(cursor);
        break;
    case RESTORE_STATE:
        if (run->depth)
            *rules = run->remembered[--run->depth];
        else
            cursor_fail(cursor);
        break;
    case DEF_CFA:
    case DEF_CFA_SF:
    case DEF_CFA_REGISTER:
        rules->cfa = make_rule(run, RULE_IN_REGISTER, cursor_uleb(cursor));
        if (instruction != DEF_CFA_REGISTER)
            rules->cfa_offset =
                instruction == DEF_CFA ? cursor_uleb(cursor) : cursor_sleb(cursor) * run->entry->data_factor;
        break;
    case DEF_CFA_OFFSET:
        rules->cfa_offset = cursor_uleb(cursor);
        break;
    case DEF_CFA_OFFSET_SF:
        rules->cfa_offset = cursor_sleb(cursor) * run->entry->data_factor;
        break;
    case DEF_CFA_EXPRESSION:
        rules->cfa = take_expression(run, RULE_IS_EXPRESSION);
        break;
    case GNU_ARGS_SIZE:
        cursor_uleb(cursor);
        break;
    case NOP:
    case NEGATE_RA_STATE: /* every return address is stripped, signed or not */
    case NEGATE_RA_STATE_WITH_PC:
        break;
    case OFFSET:
        change_register(run, OFFSET_EXTENDED, byte & OPERAND);
        break;
    case RESTORE:
        change_register(run, RESTORE_EXTENDED, byte & OPERAND);
        break;
    default:
        change_register(run, instruction, cursor_uleb(cursor));
    }
}

static bool run_until(struct interpreter *run, struct cursor program, uintptr_t address)
{
    run->initial = *run->rules;
    for (run->cursor = program; cursor_has_more(&run->cursor) && run->location <= address;)
        execute(run);
    return !run->cursor.has_failed;
}

bool rules_at(const struct frame_entry *entry, uintptr_t address, struct rules *rules)
{
    *rules = (struct rules){.cfa.kind = RULE_UNDEFINED};
    struct interpreter run; /* too large to clear */
    run.entry = entry;
    run.location = entry->start;
    run.rules = rules;
    run.depth = 0;
    return run_until(&run, entry->common_program, address) && run_until(&run, entry->program, address);
}

struct step {
    const struct frame_entry *entry;
    const struct unwind_source *source;
    const struct unwind_frame *frame;
};

static bool evaluate(const struct step *step, struct rule rule, const uintptr_t *cfa, uintptr_t *value)
{
    const struct cursor *program = &step->entry->program;
    struct cursor place = cursor_at(program->segment, program->at + (uint64_t)rule.value);
    return expression_evaluate(cursor_block(&place), step->source, step->frame, cfa, value);
}

static bool find_cfa(const struct step *step, const struct rules *rules, uintptr_t *cfa)
{
    if (rules->cfa.kind != RULE_IN_REGISTER)
        return rules->cfa.kind == RULE_IS_EXPRESSION && evaluate(step, rules->cfa, NULL, cfa);
    if (frame_get(step->frame, (uint64_t)rules->cfa.value, cfa)) {
        *cfa += rules->cfa_offset;
        return true;
    }
    /* On aarch64, following a frame pointer loses the stack pointer. But it points at its own saved value. */
    struct rule saved = rules->registers[UNWIND_FP];
    if (rules->cfa.value != UNWIND_SP || saved.kind != RULE_AT_OFFSET ||
        !frame_get(step->frame, UNWIND_FP, cfa))
        return false;
    *cfa -= (uintptr_t)saved.value;
    return true;
}

static bool recover(const struct step *step, struct rule rule, uintptr_t cfa, uintptr_t *value)
{
    switch (rule.kind) {
    case RULE_AT_OFFSET:
        return source_read(step->source, cfa + (uintptr_t)rule.value, value);
    case RULE_IS_OFFSET:
        *value = cfa + (uintptr_t)rule.value;
        return true;
    case RULE_IN_REGISTER:
        return frame_get(step->frame, (uint64_t)rule.value, value);
    case RULE_AT_EXPRESSION:
        return evaluate(step, rule, &cfa, value) && source_read(step->source, *value, value);
    case RULE_IS_EXPRESSION:
        return evaluate(step, rule, &cfa, value);
    default:
        return false;
    }
}

bool rules_apply(const struct rules *rules, const struct frame_entry *entry,
                 const struct unwind_source *source, struct unwind_frame *frame)
{
    const struct step step = {entry, source, frame};
    uintptr_t cfa, value;
    if (!find_cfa(&step, rules, &cfa) ||
        (!UNWIND_HAS_LINK_REGISTER && rules->registers[entry->return_register].kind == RULE_SAME &&
         entry->return_register == UNWIND_RETURN))
        return false;
    struct unwind_frame caller = *frame;
    frame_set(&caller, UNWIND_SP, cfa);
    for (unsigned number = 0; number < UNWIND_REGISTERS; number++) {
        if (rules->registers[number].kind == RULE_SAME)
            continue;
        if (recover(&step, rules->registers[number], cfa, &value))
            frame_set(&caller, number, value);
        else
            caller.known &= ~UNWIND_BIT(number);
    }
    if (!frame_get(&caller, entry->return_register, &value) || !(caller.known & UNWIND_BIT(UNWIND_SP)))
        return false;
    frame_return_to(&caller, value);
    caller.is_at_call = !entry->is_signal_frame;
    *frame = caller;
    return true;
}
