/* Where the processes of a host meet their keeper. */
#ifndef TARRY_FORMAT_SPOOL_H
#define TARRY_FORMAT_SPOOL_H

#define SPOOL_PREFIX "/dev/shm/tarry-"
#define KEEPER_PROGRAM "libexec/tarry/tarry-keeper" /* in the installed tree */

#endif
