/* Ends one timer at once, then stays in another with a hostile name, beside a second thread. */
#include <pthread.h>
#include <stdio.h>
#include <tarry.h>
#include <unistd.h>

static void *help(void *unused)
{
    TARRY_SCOPE("helper");
    sleep(60);
    return unused;
}

int main(void)
{
    pthread_t helper;
    pthread_create(&helper, NULL, help, NULL);
    tarry_start("early");
    tarry_stop("early");
    TARRY_SCOPE("outer");
    tarry_start("late \033[2J");
    puts("ready");
    fflush(stdout);
    sleep(60);
    return 0;
}
