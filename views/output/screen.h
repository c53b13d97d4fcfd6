/* The whole terminal, for a view that redraws itself. It is given back as it was: on closing, on a
 * signal that ends the command, and while the command is suspended. */
#ifndef TARRY_VIEWS_OUTPUT_SCREEN_H
#define TARRY_VIEWS_OUTPUT_SCREEN_H

#include <stdbool.h>
#include <stdint.h>

/* Other keys are their characters. */
enum screen_event {
    SCREEN_TIMEOUT = 256,
    SCREEN_REDRAW, /* its size has changed, or it is back in the foreground */
    SCREEN_QUIT,
    SCREEN_UP,
    SCREEN_DOWN,
    SCREEN_PAGE_UP,
    SCREEN_PAGE_DOWN,
};

struct screen_size {
    int columns, rows;
};

/* False if stdin and stdout are not a terminal that can do this. Call it before any thread starts. */
bool screen_open(void);
void screen_close(void);

struct screen_size screen_size(void);
/* Shows as many of the lines as fit above the footer. */
void screen_draw(const char *lines, const char *footer);
/* The next key or screen_event; `deadline` is on g_get_monotonic_time's clock. */
int screen_wait(int64_t deadline);

#endif
