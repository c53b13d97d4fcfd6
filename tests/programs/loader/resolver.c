/* A function that the loader chooses by calling instrumented code. */
static int seven(void)
{
    return 7;
}

__attribute__((noinline)) static int has_feature(void)
{
    return 1;
}

static int (*choose(void))(void)
{
    return has_feature() ? seven : 0;
}

static int chosen(void) __attribute__((ifunc("choose")));

static void set_up(void) __attribute__((constructor));
static void set_up(void)
{
}

int kernel(void)
{
    return chosen() * has_feature();
}
