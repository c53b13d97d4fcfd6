#include "views/output/screen.h"

#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

/* The alternate screen, no cursor and no wrapping; and back. */
#define TAKE_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define RETURN_SCREEN "\033[?7h\033[?25h\033[?1049l"
#define CLEAR_LINE "\033[2K"

static struct {
    struct termios modes;
    sigset_t mask;
    int signals;
    char typed[64]; /* read, and not yet taken */
} terminal;

static void take_terminal(void)
{
    struct termios modes = terminal.modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    fputs(TAKE_SCREEN, stdout);
    fflush(stdout);
}

static void return_terminal(void)
{
    fputs(RETURN_SCREEN, stdout);
    fflush(stdout);
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &terminal.modes);
}

bool screen_open(void)
{
    static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH};
    if (!isatty(STDOUT_FILENO) || g_strcmp0(getenv("TERM"), "dumb") == 0 ||
        tcgetattr(STDIN_FILENO, &terminal.modes) != 0)
        return false;
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(handled); i++)
        sigaddset(&signals, handled[i]);
    terminal.signals = signalfd(-1, &signals, SFD_CLOEXEC);
    if (terminal.signals < 0)
        return false;
    sigprocmask(SIG_BLOCK, &signals, &terminal.mask);
    take_terminal();
    return true;
}

void screen_close(void)
{
    return_terminal();
    close(terminal.signals);
    sigprocmask(SIG_SETMASK, &terminal.mask, NULL);
}

struct screen_size screen_size(void)
{
    struct winsize window;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || !window.ws_col || !window.ws_row)
        return (struct screen_size){80, 24};
    return (struct screen_size){window.ws_col, window.ws_row};
}

void screen_draw(const char *lines, const char *footer)
{
    int rows = screen_size().rows;
    g_autoptr(GString) frame = g_string_new(NULL);
    for (int row = 1; row < rows; row++) {
        int length = (int)strcspn(lines, "\n");
        g_string_append_printf(frame, "\033[%dH" CLEAR_LINE "%.*s", row, length, lines);
        lines += length + (lines[length] == '\n');
    }
    g_string_append_printf(frame, "\033[%dH" CLEAR_LINE "%s", rows, footer);
    /* Without a newline in it, the frame goes out in few writes and does not flicker. */
    fputs(frame->str, stdout);
    fflush(stdout);
}

static int take_key(void)
{
    static const struct {
        const char *sequence;
        enum screen_event event;
    } keys[] = {{"\033[A", SCREEN_UP},   {"\033OA", SCREEN_UP},       {"\033[B", SCREEN_DOWN},
                {"\033OB", SCREEN_DOWN}, {"\033[5~", SCREEN_PAGE_UP}, {"\033[6~", SCREEN_PAGE_DOWN}};
    int key = (unsigned char)terminal.typed[0];
    size_t length = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (g_str_has_prefix(terminal.typed, keys[i].sequence)) {
            key = keys[i].event;
            length = strlen(keys[i].sequence);
        }
    }
    memmove(terminal.typed, terminal.typed + length, strlen(terminal.typed + length) + 1);
    return key;
}

static int take_signal(void)
{
    struct signalfd_siginfo signal;
    if (read(terminal.signals, &signal, sizeof signal) != sizeof signal)
        return SCREEN_QUIT;
    if (signal.ssi_signo == SIGTSTP) {
        return_terminal();
        raise(SIGSTOP);
        take_terminal();
    }
    return signal.ssi_signo == SIGTSTP || signal.ssi_signo == SIGWINCH ? SCREEN_REDRAW : SCREEN_QUIT;
}

int screen_wait(int64_t deadline)
{
    while (!terminal.typed[0]) {
        struct pollfd sources[] = {{terminal.signals, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
        if (poll(sources, 2, (int)(MAX(deadline - g_get_monotonic_time(), 0) / 1000)) <= 0)
            return SCREEN_TIMEOUT;
        if (sources[0].revents)
            return take_signal();
        ssize_t length = read(STDIN_FILENO, terminal.typed, sizeof terminal.typed - 1);
        if (length <= 0)
            return SCREEN_QUIT;
        terminal.typed[length] = '\0';
    }
    return take_key();
}
