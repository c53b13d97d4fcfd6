/* names REPEATS NAME...: runs a timer, and counts an event, of each name. */
#include <stdlib.h>
#include <tarry.h>

int main(int argc, char **argv)
{
    for (long repeats = strtol(argv[1], NULL, 10); repeats > 0; repeats--) {
        for (int i = 2; i < argc; i++) {
            tarry_start(argv[i]);
            tarry_event_add(tarry_event_find(argv[i]), 1);
            tarry_stop(argv[i]);
        }
    }
    return 0;
}
