/* The one writer of TAU's merged profile. It allocates with malloc, and ignores the locale. */
#ifndef TARRY_FORMAT_TAU_XML_H
#define TARRY_FORMAT_TAU_XML_H

#include "format/tau/table.h"

#define TAU_XML_NAME "tauprofile.xml"

struct tau_xml;

/* NULL if memory ran out; the other calls take that too, and tau_xml_end then reports it. */
struct tau_xml *tau_xml_begin(FILE *file) TARRY_PRIVATE(tau_xml_begin);
/* Adds every thread of a process. */
void tau_xml_add(struct tau_xml *xml, struct profile *profile) TARRY_PRIVATE(tau_xml_add);
void tau_xml_add_table(struct tau_xml *xml, const struct profile *profile,
                       const struct profile_thread *thread, const struct tau_table *table);
/* Writes and flushes the file, which stays open, and frees `xml`. Returns 0 or the first errno. */
int tau_xml_end(struct tau_xml *xml) TARRY_PRIVATE(tau_xml_end);

#endif
