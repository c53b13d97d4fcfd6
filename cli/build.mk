TARRY_VIEW := $(BUILD)/libexec/tarry/tarry-view
CLI_OBJECTS := $(call objects,$(wildcard cli/commands/*.c))
$(CLI_OBJECTS): PART_CFLAGS += $(READER_CFLAGS)

$(TARRY_VIEW): $(CLI_OBJECTS) $(COMMAND_OBJECTS) | $(BUILD)/libexec/tarry
	$(LINK) $(READER_LIBS)

PRODUCTS += $(TARRY_VIEW)

include cli/converters/build.mk cli/launch/build.mk
