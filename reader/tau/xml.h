/* Just enough XML for TAU's files. GMarkup would refuse the stray bytes that real ones hold, and
 * cannot tell where an element lies in the file. */
#ifndef TARRY_READER_TAU_XML_H
#define TARRY_READER_TAU_XML_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct span {
    char *start, *end;
};

struct xml_tag {
    char *start;      /* at its "<" */
    struct span name; /* with the slash of a closing tag */
    struct span attributes;
};

/* Takes what precedes the next tag, and the tag, off `rest`. Skips CDATA and comments. */
bool xml_next_tag(struct span *rest, struct xml_tag *tag);

static inline bool xml_tag_is(const struct xml_tag *tag, const char *name)
{
    return (size_t)(tag->name.end - tag->name.start) == strlen(name) &&
           memcmp(tag->name.start, name, strlen(name)) == 0;
}

/* Empty if it is absent. */
struct span xml_attribute(const struct xml_tag *tag, const char *name);
/* False unless it is a whole number up to `most`. */
bool xml_number_attribute(const struct xml_tag *tag, const char *name, uint32_t most, uint32_t *number);

/* Takes the text up to the next tag, and that tag, off `rest`. Decodes it in place, and ends it with
 * a NUL. NULL if no tag follows. */
char *xml_take_text(struct span *rest);
/* The same for the next <name> and <value> of <metadata>. */
bool xml_take_pair(struct span *rest, char **name, char **value);

#endif
