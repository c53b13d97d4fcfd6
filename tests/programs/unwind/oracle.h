/* Compares Tarry's unwinder with libgcc's, and ends the program where they differ. */
#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)
void compare_here(void);
/* Runs the function. On x86-64 it does so twice, and the first time compares at each instruction. */
void compare_throughout(void (*function)(void));
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
