// Activities that stay on their thread.
#include "soak.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ucontext.h>

__attribute__((noinline)) uint64_t spin(uint64_t value, unsigned rounds)
{
    for (unsigned i = 0; i < rounds; i++)
        value = mix(value, i);
    return value;
}

// A sample must leave errno and the floating-point registers as they were.
uint64_t compute(Dice &dice)
{
    uint64_t digest = dice.next();
    double sum = 0;
    *(volatile int *)&errno = EDOM;
    for (unsigned i = 0; i < 200; i++) {
        TIMED("compute");
        for (unsigned j = 0; j < 1000; j++)
            sum += (double)((digest = mix(digest, j)) >> 40) / 3;
    }
    return mix(mix(digest, (uint64_t)sum), *(volatile int *)&errno);
}

// Most blocks are too large for malloc's cache, and so take its lock.
uint64_t allocate(Dice &dice)
{
    uint64_t *blocks[32] = {}, digest = 0;
    for (unsigned i = 0; i < 3000; i++) {
        TIMED("allocate");
        uint64_t *&block = blocks[dice.below(32)];
        digest = mix(digest, block ? *block : 0);
        free(block);
        CHECK(block = (uint64_t *)malloc(8 + dice.below(i % 256 ? 4 * KIB : 300 * KIB)));
        *block = dice.next();
    }
    for (uint64_t *block : blocks)
        free(block);
    return digest;
}

uint64_t load_plugin(Dice &dice)
{
    uint64_t digest = 0;
    for (int i = 0; i < 3; i++) {
        TIMED("load");
        CHECK(!dlopen("/no/such/library.so", RTLD_NOW));
        digest = mix(digest, spin(dice.next(), 1000));
        CHECK(dlerror());
        void *plugin = dlopen(plugin_path, dice.below(2) ? RTLD_NOW : RTLD_LAZY);
        CHECK(plugin);
        try {
            ((void (*)(uint64_t))dlsym(plugin, "plugin_throw"))(dice.next());
        } catch (uint64_t thrown) {
            digest = mix(digest, thrown);
        }
        CHECK(dlclose(plugin) == 0 && !dlerror());
    }
    return digest;
}

struct Witness {
    uint64_t &digest;
    ~Witness()
    {
        TIMED("destructor");
        digest = mix(digest, 1);
    }
};

__attribute__((noinline)) static void throw_from(unsigned depth, uint64_t &digest)
{
    TIMED("throw");
    Witness witness = {digest};
    if (!depth)
        throw uint64_t{digest};
    throw_from(depth - 1, digest);
}

static void catch_from(unsigned depth, uint64_t &digest)
{
    try {
        throw_from(depth, digest);
    } catch (uint64_t thrown) {
        digest = mix(digest, thrown >> 1);
    }
}

uint64_t throw_and_catch(Dice &dice)
{
    uint64_t digest = dice.next();
    for (int i = 0; i < 30; i++)
        catch_from(dice.below(12), digest);
    return digest;
}

enum { COROUTINES = 3, TURNS = 20 };

static thread_local struct Circle {
    ucontext_t home, contexts[COROUTINES];
    uint64_t digest;
} * circle;

static void coroutine(int index)
{
    for (int turn = 0; turn < TURNS; turn++) {
        {
            TIMED("coroutine");
            circle->digest = spin(circle->digest, 3000);
            if (index == 0)
                catch_from(2, circle->digest);
        }
        swapcontext(&circle->contexts[index], &circle->contexts[(index + 1) % COROUTINES]);
    }
}

// Only the first has room for an exception or a handler.
static void make_coroutine(int index, char *stack, size_t size)
{
    ucontext_t &context = circle->contexts[index];
    getcontext(&context);
    context.uc_stack = {stack, 0, size};
    context.uc_link = &circle->home;
    if (index)
        sigaddset(&context.uc_sigmask, SIGALRM);
    makecontext(&context, (void (*)())coroutine, 1, index);
}

// The stacks lie side by side, with no guard.
uint64_t switch_coroutines(Dice &dice)
{
    enum { SMALL = 8 * KIB, LARGE = 64 * KIB, MOAT = 8 * KIB };
    Circle own = {};
    own.digest = dice.next();
    circle = &own;
    char *stacks = (char *)calloc(1, MOAT + (COROUTINES - 1) * SMALL + LARGE);
    for (int i = 0; i < COROUTINES; i++)
        make_coroutine(i, stacks + MOAT + (COROUTINES - 1 - i) * SMALL, i ? SMALL : LARGE);
    swapcontext(&own.home, own.contexts);
    for (int i = 0; i < MOAT; i++)
        CHECK(!stacks[i]);
    free(stacks);
    circle = nullptr;
    return own.digest;
}

uint64_t use_files(Dice &dice)
{
    uint64_t digest = 0;
    int ends[2];
    CHECK(pipe2(ends, O_CLOEXEC) == 0);
    for (int i = 0; i < 100; i++) {
        TIMED("files");
        uint64_t words[2] = {dice.next(), 1};
        int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
        CHECK(read(zeros, &words[1], 4) == 4 && close(zeros) == 0);
        CHECK(write(ends[1], words, sizeof words) == sizeof words);
        CHECK(read(ends[0], words, sizeof words) == sizeof words);
        digest = mix(digest, words[0] + words[1]);
    }
    CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
    return digest;
}

// No sample may end a sleep early.
uint64_t nap(Dice &dice)
{
    TIMED("nap");
    Undisturbed undisturbed;
    uint64_t digest = dice.next();
    for (int i = 0; i < 4; i++) {
        digest = spin(digest, 50000);
        CHECK(usleep(10) == 0);
    }
    return digest;
}
