#ifndef TARRY_READER_SUPPORT_INTERN_H
#define TARRY_READER_SUPPORT_INTERN_H

/* The one copy of this text, which lasts as long as the program. From any thread. GLib's
 * g_intern_string would take memory that grows with the square of the number of texts. */
const char *intern(const char *text);

#endif
