#include "format/tau/output.h"

#include "base/draft.h"
#include "format/spool.h"
#include "format/tau/leftovers.h"
#include "format/tau/xml.h"

#include <errno.h>

static int write_merged(const char *folder, struct profile *profile)
{
    char path[PATH_MAX];
    struct draft draft;
    int error = snprintf(path, sizeof path, "%s/" TAU_XML_NAME, folder) < PATH_MAX ? draft_begin(&draft, path)
                                                                                   : ENAMETOOLONG;
    if (error)
        return error;
    struct tau_xml *xml = tau_xml_begin(draft.stream);
    tau_xml_add(xml, profile);
    return draft_finish(&draft, tau_xml_end(xml));
}

int tau_write_wished(const char *folder, struct profile *profile, uint32_t wishes)
{
    int error = wishes & WISH_DUMP ? tau_write_profile(folder, "dump", profile) : 0;
    if (!error && wishes & WISH_XML)
        error = write_merged(folder, profile);
    if (error || !(wishes & WISH_TEXT))
        return error;
    leftovers_move_aside(folder, profile);
    return tau_write_profile(folder, "profile", profile);
}
