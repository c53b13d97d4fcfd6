#include "keeper/members.h"

#include "base/files.h"
#include "base/folders.h"
#include "keeper/deaths.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

enum {
    POLLING_MS = 20, /* for members that no pidfd watches */
    EXEC_PATIENCE_MS = 500,
    LONGEST_OVERTIME_SECONDS = 120, /* that the keeper waits for a disk after the job's end */
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct member **members;
static size_t member_count;
static int events;
static bool can_use_proc;

#define FOR_EACH_MEMBER(member) \
    for (struct member **at_ = members, *member; at_ < members + member_count && (member = *at_); at_++)

static bool open_image(struct member *member)
{
    char name[SPOOL_NAME_SIZE];
    struct stat status;
    spool_image_name(name, member->id);
    member->file = openat(keeper.folder, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool is_file = member->file >= 0 && fstat(member->file, &status) == 0 && S_ISREG(status.st_mode);
    void *mailbox =
        is_file ? mmap(NULL, sizeof *member->mailbox, PROT_READ | PROT_WRITE, MAP_SHARED, member->file, 0)
                : MAP_FAILED;
    if (mailbox == MAP_FAILED) {
        close(member->file);
        return false;
    }
    member->mailbox = mailbox;
    member->is_named = true;
    member->chunks_taken = member->mailbox->chunks_taken;
    __atomic_store_n(&member->mailbox->keeper_generation, keeper.generation, __ATOMIC_RELEASE);
    return true;
}

/* NULL if it cannot be served. */
static struct member *find_or_add(spool_image_id id)
{
    FOR_EACH_MEMBER (member)
        if (id && member->id == id)
            return member;
    struct member **more = reallocarray(members, member_count + 1, sizeof *members);
    struct member *member = more ? malloc(sizeof *member) : NULL;
    members = more ? more : members;
    if (member)
        *member = (struct member){.id = id, .file = -1, .pidfd = -1};
    if (member && (!id || open_image(member)))
        return members[member_count++] = member;
    free(member);
    return NULL;
}

static void release(struct member *member)
{
    if (member->mailbox)
        munmap(member->mailbox, sizeof *member->mailbox);
    if (member->file >= 0)
        close(member->file);
    if (member->pidfd >= 0) {
        epoll_ctl(events, EPOLL_CTL_DEL, member->pidfd, NULL);
        close(member->pidfd);
    }
    for (uint32_t i = 0; i < member->thread_cpus_count; i++)
        free(member->thread_cpus[i]);
    free(member->thread_cpus);
    size_t place = 0;
    while (members[place] != member)
        place++;
    memmove(members + place, members + place + 1, (--member_count - place) * sizeof *members);
    free(member);
}

/* The process sends its message right after it has connected. */
static void let_in(int line)
{
    struct ucred peer;
    spool_image_id id;
    if (getsockopt(line, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.uid != geteuid() || poll(&(struct pollfd){line, POLLIN, 0}, 1, KEEPER_PATIENCE_MS / 3) != 1 ||
        recv(line, &id, sizeof id, MSG_DONTWAIT) != sizeof id)
        return;
    struct member *member = find_or_add(id);
    if (!member || member->pid || member->pidfd >= 0)
        return;
    member->pid = peer.pid;
    member->pidfd = deaths_watch(line, peer.pid);
    if (member->pidfd >= 0)
        epoll_ctl(events, EPOLL_CTL_ADD, member->pidfd,
                  &(struct epoll_event){EPOLLIN | EPOLLONESHOT, {.ptr = member}});
}

static bool is_unlocked(const struct member *member)
{
    return flock(member->file, LOCK_SH | LOCK_NB) == 0;
}

static bool has_gone_unwatched(const struct member *member)
{
    return member->id ? is_unlocked(member) : !member->pid || (kill(member->pid, 0) != 0 && errno == ESRCH);
}

/* Returns whether anything has happened. */
static bool update(void)
{
    bool has_news = false;
    for (int line; (line = accept4(KEEPER_SOCKET, NULL, NULL, SOCK_CLOEXEC)) >= 0; close(line)) {
        let_in(line);
        has_news = true;
    }
    struct epoll_event ready[64];
    for (int count = 64; count == 64;) {
        count = epoll_wait(events, ready, 64, 0);
        for (int i = 0; i < count; i++) {
            struct member *member = ready[i].data.ptr;
            if (member && !member->death.ticks)
                member->death = deaths_explain(member->pidfd, member->pid);
            has_news = true;
        }
    }
    for (size_t i = member_count; i-- > 0;) {
        struct member *member = members[i];
        if (member->pidfd < 0 && !member->death.ticks && has_gone_unwatched(member)) {
            member->death = deaths_explain(-1, member->pid);
            has_news = true;
        }
        if (!member->id && member->death.ticks)
            release(member);
    }
    return has_news;
}

/* A process that is dying also gives up its lock a moment before it ends. So unless it has said that it would
 * call exec, the keeper waits a little. */
static void look_for_exec(struct member *member)
{
    uint32_t ending = IMAGE_RUNNING;
    if (member->death.ticks || !is_unlocked(member))
        return;
    int64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    member->unlocked_since_ns = member->unlocked_since_ns ? member->unlocked_since_ns : now;
    read_all(member->file, SPOOL_IMAGE_OFFSET + offsetof(struct image_header, ending), &ending,
             sizeof ending);
    if (ending == IMAGE_REPLACED || now - member->unlocked_since_ns > EXEC_PATIENCE_MS * MILLISECOND_NS)
        member->death = (struct death){keeper_ticks(), IMAGE_REPLACED, 0};
}

static void *watch(void *unused)
{
    int pause_ms = POLLING_MS;
    for (int64_t last_life = clock_nanoseconds(CLOCK_MONOTONIC);;) {
        poll(&(struct pollfd){events, POLLIN, 0}, 1, pause_ms);
        int64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
        pthread_mutex_lock(&mutex);
        bool has_news = update();
        pause_ms = KEEPER_PULSE_MS;
        FOR_EACH_MEMBER (member) {
            last_life = member->death.ticks ? last_life : now;
            pause_ms = member->pidfd < 0 ? POLLING_MS : pause_ms;
        }
        pthread_mutex_unlock(&mutex);
        __atomic_store_n(&keeper.hub->last_seen_ticks, keeper_ticks(), __ATOMIC_RELAXED);
        __atomic_add_fetch(&keeper.hub->pulse, 1, __ATOMIC_RELAXED);
        if (has_news)
            hub_ring(keeper.hub);
        if (now - last_life > LONGEST_OVERTIME_SECONDS * SECOND_NS)
            _exit(EXIT_FAILURE);
    }
    return unused;
}

/* One that is dead already, and did not just now say that it has joined, died with the keeper before. */
static void adopt(const char *name, void *unused)
{
    (void)unused;
    char *end;
    spool_image_id id = strtoull(name, &end, 16);
    struct member *member = id && strcmp(end, SPOOL_IMAGE_SUFFIX) == 0 ? find_or_add(id) : NULL;
    if (member && !member->pid && member->pidfd < 0 && is_unlocked(member))
        member->death = (struct death){keeper.predecessor_ticks | 1, IMAGE_VANISHED, 0};
}

bool members_start(void)
{
    pthread_t thread;
    can_use_proc = deaths_can_use_proc();
    events = epoll_create1(EPOLL_CLOEXEC);
    if (epoll_ctl(events, EPOLL_CTL_ADD, KEEPER_SOCKET, &(struct epoll_event){EPOLLIN, {NULL}}) != 0)
        return false;
    fcntl(KEEPER_SOCKET, F_SETFD, FD_CLOEXEC);
    spool_lock(keeper.folder);
    update();
    folder_each_name(keeper.folder, adopt, NULL);
    spool_unlock(keeper.folder);
    return keeper_start_thread(&thread, watch, NULL);
}

struct visit *members_visit(bool thorough, size_t *count)
{
    pthread_mutex_lock(&mutex);
    update();
    struct visit *visits = calloc(member_count + 1, sizeof *visits);
    *count = 0;
    FOR_EACH_MEMBER (member) {
        if (!visits || !member->id)
            continue;
        if (thorough || member->has_announced_exec || member->mailbox->is_withdrawn)
            look_for_exec(member);
        bool is_visible = can_use_proc && !member->death.ticks && !member->unlocked_since_ns;
        visits[(*count)++] = (struct visit){member, is_visible ? member->pid : 0, member->death};
    }
    pthread_mutex_unlock(&mutex);
    return visits;
}

void member_unname(struct member *member)
{
    char name[SPOOL_NAME_SIZE];
    spool_image_name(name, member->id);
    if (member->is_named)
        unlinkat(keeper.folder, name, 0);
    member->is_named = false;
}

void members_remove(struct member *member)
{
    pthread_mutex_lock(&mutex);
    release(member);
    pthread_mutex_unlock(&mutex);
}

void members_count(size_t *measured, size_t *holding)
{
    pthread_mutex_lock(&mutex);
    update();
    *measured = 0;
    FOR_EACH_MEMBER (member)
        *measured += member->id != 0;
    *holding = member_count - *measured;
    pthread_mutex_unlock(&mutex);
}
