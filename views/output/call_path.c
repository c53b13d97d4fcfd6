#include "views/output/call_path.h"

#include "format/image.h"

#define MORE "..."

char *call_path_text(const struct output *out, const char *const *names, size_t count, int room)
{
    GString *text = g_string_new(NULL);
    if (out->format != OUTPUT_TEXT || out->full_names) {
        for (size_t i = 0; i < count; i++)
            g_string_append(g_string_append(text, i ? PATH_ARROW : ""), names[i]);
        return g_string_free(text, FALSE);
    }
    for (size_t i = count; i-- > 0;) {
        g_autofree char *name = text_brief_name(names[i]);
        bool innermost = i == count - 1;
        room -= text_width(name) + (innermost ? 0 : text_width(PATH_ARROW));
        bool fits = innermost || room >= (i ? text_width(MORE PATH_ARROW) : 0);
        g_string_prepend(g_string_prepend(text, innermost ? "" : PATH_ARROW), fits ? name : MORE);
        if (!fits)
            break;
    }
    return g_string_free(text, FALSE);
}
