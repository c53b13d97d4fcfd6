#include "base/source_place.h"

#include <string.h>

struct source_place source_place_of(const char *name)
{
    static const char opening[] = " [{", closing[] = "}]";
    const char *end = name + strlen(name);
    struct source_place place = {.name_end = end};
    for (const char *at = name; (at = strstr(at, opening)); at++)
        place.name_end = at;
    if (place.name_end == end || strcmp(end - strlen(closing), closing) != 0)
        return place;
    place.path = place.name_end + strlen(opening);
    const char *lines = strstr(place.path, "} {");
    place.file_end = lines ? lines : end - strlen(closing);
    const char *slash = memrchr(place.path, '/', (size_t)(place.file_end - place.path));
    place.file = slash ? slash + 1 : place.path;
    return place;
}
