/* Knows nothing of Tarry. Prints its arguments, and exits with status $STATUS. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        puts(argv[i]);
    const char *status = getenv("STATUS");
    return status ? (int)strtol(status, NULL, 10) : 0;
}
