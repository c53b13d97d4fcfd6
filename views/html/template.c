/* page/page.html, with the style, the script and the data in place of its {{markers}}. */
#include "views/html/page.h"

#include <string.h>

#define EMBED(name, path)                                                                   \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_markup, "views/html/page/page.html");
EMBED(page_style, "views/html/page/page.css");
EMBED(page_script, PAGE_SCRIPT);

/* The page's policy lets this one script run, and nothing be fetched. */
static void write_script_hash(FILE *file)
{
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)page_script, -1);
    g_checksum_get_digest(checksum, digest, &length);
    g_autofree char *text = g_base64_encode(digest, length);
    fputs(text, file);
}

void page_write(FILE *file, const char *data)
{
    const char *rest = page_markup;
    for (const char *marker; (marker = strstr(rest, "{{")); rest = strstr(marker, "}}") + 2) {
        fwrite(rest, 1, marker - rest, file);
        if (g_str_has_prefix(marker, "{{style}}"))
            fputs(page_style, file);
        else if (g_str_has_prefix(marker, "{{script}}"))
            fputs(page_script, file);
        else if (g_str_has_prefix(marker, "{{script-hash}}"))
            write_script_hash(file);
        else
            fputs(data, file);
    }
    fputs(rest, file);
}
