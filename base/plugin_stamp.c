/* Goes into each plugin, so that whoever loads it can tell which build it is of. */
#include "build_name.h"

__attribute__((visibility("default"))) const char tarry_plugin_build[] = BUILD_NAME;
