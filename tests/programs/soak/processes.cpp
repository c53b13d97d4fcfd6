#include "soak.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/wait.h>

// Some children are gone before their first sample, and some meet one.
int work_as_child(Dice &dice)
{
    TIMED("child");
    uint64_t digest = signal_state();
    for (unsigned count = dice.below(3); count; count--)
        digest = mix(digest, dice.below(2) ? compute(dice) : allocate(dice));
    return digest % 64;
}

struct Command {
    char seed[24], *words[4];
    explicit Command(Dice &dice) : words{program_path, (char *)"child", seed, nullptr}
    {
        snprintf(seed, sizeof seed, "%" PRIu64, dice.next());
    }
};

// A lane that is alone would also find any child that is not its own.
static uint64_t status_of(pid_t child)
{
    int status = 0;
    CHECK(child > 0 && waitpid(has_one_lane ? -1 : child, &status, 0) == child);
    CHECK(!has_one_lane || waitpid(-1, nullptr, WNOHANG) < 0);
    return status & ~WCOREFLAG;
}

uint64_t fork_child(Dice &dice)
{
    TIMED("fork");
    Command command(dice);
    Dice own = {dice.next() + 1};
    if (pid_t child = fork())
        return status_of(child);
    int status = work_as_child(own);
    switch (own.below(has_one_lane ? 7 : 5)) {
    case 0:
        execv(program_path, command.words);
        break;
    case 1:
        raise(status % 2 ? SIGTERM : SIGKILL);
        break;
    case 2:
        _exit(fork_child(own) % 61);
    case 3:
        _exit(mix(status, raise_signal(own)) % 64);
    case 5:
        exit(status);
    case 6:
        exit(mix(status, any_activity(own)) % 64);
    }
    _exit(status);
}

// The signal races with the child's own end, as when a pool of workers is shut down.
uint64_t terminate_child(Dice &dice)
{
    TIMED("terminate");
    int ends[2];
    char byte = 0;
    CHECK(pipe2(ends, O_CLOEXEC) == 0);
    Dice own = {dice.next() + 1};
    pid_t child = fork();
    if (child == 0) {
        compute(own);
        compute(own);
        _exit(write(ends[1], &byte, 1) != 1);
    }
    CHECK(read(ends[0], &byte, 1) == 1 && close(ends[0]) == 0 && close(ends[1]) == 0);
    uint64_t digest = spin(dice.next(), dice.below(100000));
    CHECK(kill(child, SIGTERM) == 0);
    uint64_t status = status_of(child);
    CHECK(status == 0 || status == SIGTERM);
    return digest;
}

// NOLINTBEGIN(clang-analyzer-unix.Vfork)
uint64_t vfork_child(Dice &dice)
{
    TIMED("vfork");
    Command command(dice);
    const char *const paths[] = {program_path, "/bin/true", "/no/such/program"};
    const char *volatile path = paths[dice.below(3)];
    pid_t child = vfork();
    if (child == 0) {
        execv(path, command.words);
        _exit(42);
    }
    return status_of(child);
}
// NOLINTEND(clang-analyzer-unix.Vfork)

uint64_t spawn_child(Dice &dice)
{
    TIMED("spawn");
    Command command(dice);
    pid_t child;
    if (!dice.below(4))
        return posix_spawn(&child, "/no/such/program", nullptr, nullptr, command.words, environ);
    CHECK(posix_spawn(&child, program_path, nullptr, nullptr, command.words, environ) == 0);
    return status_of(child);
}
