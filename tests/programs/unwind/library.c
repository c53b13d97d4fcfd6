/* A frame of a size that the build chooses. */
#ifndef ROOM
#define ROOM 200
#endif

void pass_on(void (*function)(void))
{
    volatile char room[ROOM];
    room[0] = 0;
    function();
    room[0]++;
}
