/* Ends with the statement that ENDING names. */
#include <signal.h>
#include <stdlib.h>
#include <tarry.h>
#include <unistd.h>

#ifndef ENDING
#define ENDING return 0
#endif

int main(void)
{
    tarry_start("work");
    tarry_stop("work");
    ENDING;
}
