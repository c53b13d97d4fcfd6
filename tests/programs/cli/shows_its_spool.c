/* Copies the beginning of each piece of /dev/shm that it has mapped into the file "shared-memory". */
#include <stdio.h>
#include <string.h>
#include <tarry.h>
#include <unistd.h>

int main(void)
{
    tarry_metadata("Database Password", "hunter2hunter2");
    FILE *maps = fopen("/proc/self/maps", "r"), *copy = fopen("shared-memory", "w");
    char line[4096];
    for (unsigned long start, end; maps && copy && fgets(line, sizeof line, maps);)
        if (strstr(line, " /dev/shm/") && sscanf(line, "%lx-%lx", &start, &end) == 2)
            (void)!write(fileno(copy), (void *)start, end - start < 1 << 20 ? end - start : 1 << 20);
    return !maps || !copy;
}
