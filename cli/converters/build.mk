# The OTF2 export, and the names by which TAU's users call the trace exports.
ifeq ($(call has_package,'otf2 >= 3'),yes)
OTF2_SOURCES := $(filter-out %/absent.c,$(wildcard views/export/otf2/*.c))
OTF2_CFLAGS := $(call package_cflags,otf2)
OTF2_LIBS := $(call package_libs,otf2)
else
$(call left_out,the OTF2 export,the OTF2 library (version 3))
OTF2_SOURCES := views/export/otf2/export.c views/export/otf2/absent.c
endif
OTF2_OBJECTS := $(call objects,$(OTF2_SOURCES))
LINT_FLAGS += $(OTF2_CFLAGS)

$(OTF2_OBJECTS): PART_CFLAGS += $(READER_CFLAGS) $(OTF2_CFLAGS)
$(BUILD)/obj/cli/converters/%.o: PART_CFLAGS += $(READER_CFLAGS)

$(TARRY_VIEW): $(OTF2_OBJECTS)
$(TARRY_VIEW) $(BUILD)/bin/tau2otf2: PART_LIBS += $(OTF2_LIBS)

CONVERTERS := $(BUILD)/bin/tau_treemerge.pl $(BUILD)/bin/tau2otf2
CONVERTER_OBJECTS := $(call objects,cli/converters/converter.c)

$(BUILD)/bin/tau_treemerge.pl: $(call objects,cli/converters/treemerge.c) $(CONVERTER_OBJECTS) $(COMMAND_ARCHIVE)
$(BUILD)/bin/tau2otf2: $(call objects,cli/converters/tau2otf2.c) $(CONVERTER_OBJECTS) $(OTF2_OBJECTS) $(COMMAND_ARCHIVE)
$(CONVERTERS): | $(BUILD)/bin
	$(LINK) -Wl,--as-needed $(READER_LIBS)

PRODUCTS += $(CONVERTERS)
