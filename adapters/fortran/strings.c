#include "adapters/fortran/fortran.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

struct span {
    const char *text;
    size_t length;
};

static inline uint64_t word_at(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

static inline struct span trimmed(const char *text, size_t length)
{
    while (length && unlikely(*text == ' '))
        text++, length--;
    while (length >= sizeof(uint64_t) && word_at(text + length - sizeof(uint64_t)) == EACH_BYTE(' '))
        length -= sizeof(uint64_t);
    while (length && text[length - 1] == ' ')
        length--;
    return (struct span){text, length};
}

static inline size_t size_of(fortran_length length)
{
    return length > 0 ? (size_t)length : 0;
}

static inline bool is_control(char byte)
{
    return (unsigned char)byte < ' ';
}

/* Not 0 if one of the eight bytes is a control character or an ampersand. */
static inline uint64_t odd_bytes(uint64_t word)
{
    return ((word - EACH_BYTE(' ')) | ((word ^ EACH_BYTE('&')) - EACH_BYTE(1))) & ~word & EACH_BYTE(0x80);
}

static inline bool is_clean(struct span name)
{
    uint64_t odd = 0;
    uint32_t halves[2];
    if (name.length >= sizeof *halves && name.length < sizeof odd) {
        memcpy(&halves[0], name.text, sizeof *halves);
        memcpy(&halves[1], name.text + name.length - sizeof *halves, sizeof *halves);
        return !odd_bytes((uint64_t)halves[0] << 32 | halves[1]);
    }
    if (name.length < sizeof odd) {
        for (size_t i = 0; i < name.length; i++)
            odd |= is_control(name.text[i]) | (name.text[i] == '&');
        return !odd;
    }
    for (size_t i = 0; i + sizeof odd < name.length; i += sizeof odd)
        odd |= odd_bytes(word_at(name.text + i));
    return !(odd | odd_bytes(word_at(name.text + name.length - sizeof odd)));
}

char *fortran_text(struct joined *room, const char *text, fortran_length length)
{
    struct span value = trimmed(text, size_of(length));
    return joined_make(room, value.text, value.length, "");
}

const char *fortran_name(struct joined *room, const char *text, fortran_length length)
{
    char *start = fortran_text(room, text, length), *end = start;
    for (const char *next = start; !is_control(*next);) {
        if (*next == '&')
            next += 1 + strspn(next + 1, " ");
        else
            *end++ = *next++;
    }
    struct span name = trimmed(start, (size_t)(end - start));
    start[name.text - start + name.length] = '\0';
    return name.text;
}

static __attribute__((noinline)) void call_cleaned(void (*call)(const char *), struct span name)
{
    FORTRAN_NAME(cleaned, name.text, (fortran_length)name.length);
    call(cleaned);
}

void fortran_start(const char *text, fortran_length length)
{
    struct span name = trimmed(text, size_of(length));
    if (likely(is_clean(name)))
        tarry_start_n(name.text, name.length);
    else
        call_cleaned(tarry_start, name);
}

void fortran_stop(const char *text, fortran_length length)
{
    struct span name = trimmed(text, size_of(length));
    if (likely(is_clean(name)))
        tarry_stop_n(name.text, name.length);
    else
        call_cleaned(tarry_stop, name);
}
