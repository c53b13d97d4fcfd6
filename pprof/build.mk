PPROF_OBJECTS := $(call objects,$(wildcard pprof/*.c))
$(PPROF_OBJECTS): PART_CFLAGS += $(READER_CFLAGS)

$(BUILD)/bin/pprof: $(PPROF_OBJECTS) $(COMMAND_ARCHIVE) | $(BUILD)/bin
	$(LINK) -Wl,--as-needed $(READER_LIBS)

PRODUCTS += $(BUILD)/bin/pprof
