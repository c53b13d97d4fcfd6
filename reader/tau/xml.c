#include "reader/tau/xml.h"

#include <glib.h>

#define CDATA_START "<![CDATA["
#define CDATA_END "]]>"

static size_t length_of(struct span span)
{
    return (size_t)(span.end - span.start);
}

static bool starts_with(struct span span, const char *prefix)
{
    return length_of(span) >= strlen(prefix) && memcmp(span.start, prefix, strlen(prefix)) == 0;
}

/* Just past the first `mark`, or the end. */
static char *after(struct span span, const char *mark)
{
    char *found = memmem(span.start, length_of(span), mark, strlen(mark));
    return found ? found + strlen(mark) : span.end;
}

bool xml_next_tag(struct span *rest, struct xml_tag *tag)
{
    char *open, *close;
    while ((open = memchr(rest->start, '<', length_of(*rest)))) {
        rest->start = open;
        if (starts_with(*rest, CDATA_START)) {
            rest->start = after(*rest, CDATA_END);
        } else if (starts_with(*rest, "<!--")) {
            rest->start = after(*rest, "-->");
        } else if ((close = memchr(open, '>', length_of(*rest)))) {
            char *name_end = open + 1;
            while (name_end < close && (unsigned char)*name_end > ' ')
                name_end++;
            *tag = (struct xml_tag){open, {open + 1, name_end}, {name_end, close}};
            rest->start = close + 1;
            return true;
        } else {
            break;
        }
    }
    rest->start = rest->end;
    return false;
}

struct span xml_attribute(const struct xml_tag *tag, const char *name)
{
    char opening[32];
    g_snprintf(opening, sizeof opening, " %s=\"", name);
    struct span value = {after(tag->attributes, opening), tag->attributes.end};
    char *quote = memchr(value.start, '"', length_of(value));
    return (struct span){value.start, quote ? quote : value.start};
}

bool xml_number_attribute(const struct xml_tag *tag, const char *name, uint32_t most, uint32_t *number)
{
    struct span digits = xml_attribute(tag, name);
    uint64_t value = 0;
    char *at = digits.start;
    for (; at < digits.end && g_ascii_isdigit(*at) && value <= most; at++)
        value = value * 10 + (uint64_t)(*at - '0');
    *number = (uint32_t)value;
    return at > digits.start && at == digits.end && value <= most;
}

/* The character of the entity that `rest` begins with, which is taken off; 0 if it is none. */
static gunichar take_entity(struct span *rest)
{
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++) {
        if (starts_with(*rest, entities[i])) {
            rest->start += strlen(entities[i]);
            return (gunichar) "&<>\"'"[i];
        }
    }
    if (!starts_with(*rest, "&#"))
        return 0;
    bool hexadecimal = starts_with(*rest, "&#x");
    char *end; /* the tag that follows the text stops the number */
    guint64 code = g_ascii_strtoull(rest->start + 2 + hexadecimal, &end, hexadecimal ? 16 : 10);
    if (*end != ';' || !code || code > 0x10ffff)
        return 0;
    rest->start = end + 1;
    return (gunichar)code;
}

/* Nothing decodes to more bytes than it takes. */
static char *decode(struct span text, char *to)
{
    while (text.start < text.end) {
        gunichar character;
        if (starts_with(text, CDATA_START)) {
            char *first = text.start + strlen(CDATA_START);
            text.start = after(text, CDATA_END);
            size_t length = (size_t)MAX(text.start - first - (ptrdiff_t)strlen(CDATA_END), 0);
            to = (char *)memmove(to, first, length) + length;
        } else if (*text.start == '&' && (character = take_entity(&text))) {
            to += g_unichar_to_utf8(character, to);
        } else {
            *to++ = *text.start++;
        }
    }
    return to;
}

char *xml_take_text(struct span *rest)
{
    struct span text = *rest;
    struct xml_tag tag;
    if (!xml_next_tag(rest, &tag))
        return NULL;
    text.end = tag.start;
    bool plain = !memchr(text.start, '&', length_of(text)) && !memchr(text.start, '<', length_of(text));
    *(plain ? text.end : decode(text, text.start)) = '\0';
    return text.start;
}

bool xml_take_pair(struct span *rest, char **name, char **value)
{
    *name = NULL;
    for (struct xml_tag tag; xml_next_tag(rest, &tag);) {
        if (xml_tag_is(&tag, "name"))
            *name = xml_take_text(rest);
        else if (*name && xml_tag_is(&tag, "value"))
            return (*value = xml_take_text(rest)) != NULL;
    }
    return false;
}
