#include "symbols/unwind/expression.h"

#include "symbols/unwind/frame.h"

enum operation {
    ADDR = 0x03,
    DEREF = 0x06,
    CONST1U = 0x08,
    CONST8S = 0x0f,
    CONSTU,
    CONSTS,
    DUP,
    DROP,
    OVER,
    PICK,
    SWAP,
    ROT,
    ABS = 0x19,
    AND,
    DIV,
    MINUS,
    MOD,
    MUL,
    NEG,
    NOT,
    OR,
    PLUS,
    PLUS_UCONST,
    SHL,
    SHR,
    SHRA,
    XOR,
    BRA,
    EQ,
    GE,
    GT,
    LE,
    LT,
    NE,
    SKIP,
    LIT0,
    LIT31 = 0x4f,
    BREG0 = 0x70,
    BREG31 = 0x8f,
    BREGX = 0x92,
    DEREF_SIZE = 0x94,
    NOP = 0x96
};
enum { MOST_VALUES = 16, MOST_OPERATIONS = 256 };

/* Any fault makes the cursor fail. */
struct evaluation {
    struct cursor code;
    size_t start, depth;
    const struct unwind_source *source;
    const struct unwind_frame *frame;
    uint64_t values[MOST_VALUES];
};

static void push(struct evaluation *run, uint64_t value)
{
    if (run->depth < MOST_VALUES)
        run->values[run->depth++] = value;
    else
        cursor_fail(&run->code);
}

static uint64_t peek(struct evaluation *run, size_t below)
{
    return below < run->depth ? run->values[run->depth - 1 - below] : cursor_fail(&run->code);
}

static uint64_t pop(struct evaluation *run)
{
    return run->depth ? run->values[--run->depth] : cursor_fail(&run->code);
}

/* Moves the top value down by so many places. */
static void sink(struct evaluation *run, size_t places)
{
    uint64_t top = peek(run, 0);
    if (places >= run->depth) {
        cursor_fail(&run->code);
        return;
    }
    uint64_t *place = &run->values[run->depth - 1 - places];
    memmove(place + 1, place, places * sizeof *place);
    *place = top;
}

static uint64_t load(struct evaluation *run, size_t size)
{
    uintptr_t word;
    if (size > WORD || !source_read(run->source, pop(run), &word))
        return cursor_fail(&run->code);
    return size == WORD ? word : word & ~(UINT64_MAX << 8 * size);
}

static uint64_t add_to_register(struct evaluation *run, uint64_t number)
{
    uintptr_t value;
    return frame_get(run->frame, number, &value) ? value + cursor_sleb(&run->code) : cursor_fail(&run->code);
}

static void jump(struct evaluation *run, bool is_taken)
{
    uint64_t distance = cursor_signed(&run->code, 2), target = run->code.at + distance;
    if (is_taken && (target < run->start || target > run->code.end || run->code.has_failed))
        cursor_fail(&run->code);
    else if (is_taken)
        run->code.at = target;
}

static uint64_t combine(struct evaluation *run, uint8_t operation)
{
    uint64_t right = pop(run), left = pop(run);
    int64_t a = (int64_t)left, b = (int64_t)right;
    switch (operation) {
    case AND:
        return left & right;
    case OR:
        return left | right;
    case XOR:
        return left ^ right;
    case PLUS:
        return left + right;
    case MINUS:
        return left - right;
    case MUL:
        return left * right;
    case DIV:
        return !b ? cursor_fail(&run->code) : b == -1 ? -left : (uint64_t)(a / b);
    case MOD:
        return right ? left % right : cursor_fail(&run->code);
    case SHL:
        return right < 64 ? left << right : 0;
    case SHR:
        return right < 64 ? left >> right : 0;
    case SHRA:
        return (uint64_t)(a >> (right < 64 ? right : 63));
    case EQ:
        return a == b;
    case NE:
        return a != b;
    case GE:
        return a >= b;
    case GT:
        return a > b;
    case LE:
        return a <= b;
    case LT:
        return a < b;
    default:
        return cursor_fail(&run->code);
    }
}

/* The operations that leave one new value. */
static uint64_t compute(struct evaluation *run, uint8_t operation)
{
    struct cursor *code = &run->code;
    switch (operation) {
    case LIT0 ... LIT31:
        return operation - LIT0;
    case CONST1U ... CONST8S: /* unsigned and signed in turn, of 1, 2, 4 and 8 bytes */
        return (operation & 1 ? cursor_signed : cursor_unsigned)(code, 1U << (operation - CONST1U) / 2);
    case CONSTU:
    case CONSTS:
        return cursor_leb128(code, operation == CONSTS);
    case ADDR:
        return cursor_unsigned(code, WORD);
    case BREG0 ... BREG31:
        return add_to_register(run, operation - BREG0);
    case BREGX:
        return add_to_register(run, cursor_uleb(code));
    case DEREF:
        return load(run, WORD);
    case DEREF_SIZE:
        return load(run, cursor_byte(code));
    case DUP:
        return peek(run, 0);
    case OVER:
        return peek(run, 1);
    case PICK:
        return peek(run, cursor_byte(code));
    case ABS:
        return (int64_t)peek(run, 0) < 0 ? -pop(run) : pop(run);
    case NEG:
        return -pop(run);
    case NOT:
        return ~pop(run);
    case PLUS_UCONST:
        return pop(run) + cursor_uleb(code);
    default:
        return combine(run, operation);
    }
}

bool expression_evaluate(struct cursor code, const struct unwind_source *source,
                         const struct unwind_frame *frame, const uintptr_t *first, uintptr_t *result)
{
    struct evaluation run = {.code = code, .start = code.at, .source = source, .frame = frame};
    if (first)
        push(&run, *first);
    for (int count = 0; cursor_has_more(&run.code); count++) {
        uint8_t operation = cursor_byte(&run.code);
        if (count == MOST_OPERATIONS)
            return false;
        if (operation == DROP)
            pop(&run);
        else if (operation == SWAP || operation == ROT)
            sink(&run, operation == SWAP ? 1 : 2);
        else if (operation == SKIP || operation == BRA)
            jump(&run, operation == SKIP || pop(&run));
        else if (operation != NOP)
            push(&run, compute(&run, operation));
    }
    *result = pop(&run);
    return !run.code.has_failed;
}
