/* Functions of one name in several files, such as static ones, are different functions. */
#ifndef TARRY_FORMAT_NAMESAKES_H
#define TARRY_FORMAT_NAMESAKES_H

#include "format/profile.h"

/* Adds their places to the names of such TIMER_FUNCTION timers. False if memory ran out. */
bool namesakes_tell_apart(struct profile *profile);

#endif
