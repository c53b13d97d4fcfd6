/* Group names and their masks. */
#ifndef TARRY_GROUPS_MASKS_H
#define TARRY_GROUPS_MASKS_H

#include <tarry.h>

/* The groups in a list such as "io+m+TAU_FIELD", with TAU's words, names and numbers. */
tarry_groups groups_in_list(const char *list);

#endif
