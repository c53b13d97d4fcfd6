/* What the unwinder knows of each processor. Registers have DWARF's numbers. */
#ifndef TARRY_SYMBOLS_UNWIND_MACHINE_H
#define TARRY_SYMBOLS_UNWIND_MACHINE_H

#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
enum { UNWIND_FP = 6, UNWIND_SP = 7, UNWIND_RETURN = 16, UNWIND_REGISTERS, UNWIND_HAS_LINK_REGISTER = 0 };
#else
enum { UNWIND_FP = 29, UNWIND_RETURN = 30, UNWIND_SP = 31, UNWIND_REGISTERS, UNWIND_HAS_LINK_REGISTER = 1 };
#endif

#define UNWIND_BIT(number) (UINT64_C(1) << (number))

/* A return address without its signature. */
static inline uintptr_t unwind_plain_address(uintptr_t address)
{
#if defined(__aarch64__)
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which older processors skip */
    address = link;
#endif
    return address;
}

#endif
