TARRY_VIEW := $(BUILD)/libexec/tarry/tarry-view
CLI_OBJECTS := $(call objects,cli/main.c cli/command.c $(wildcard cli/cmd_*.c))

$(CLI_OBJECTS) $(call objects,cli/pprof.c): PART_CFLAGS += $(PPROF_CFLAGS)

$(TARRY_VIEW): $(CLI_OBJECTS) $(PPROF_OBJECTS) $(SYMBOLS_OBJECTS) $(FORMAT_OBJECTS) | $(BUILD)/libexec/tarry
	$(LINK) $(PPROF_LIBS)

$(BUILD)/bin/pprof: $(call objects,cli/pprof.c) $(PPROF_ARCHIVE) | $(BUILD)/bin
	$(LINK) -Wl,--as-needed $(PPROF_LIBS)

PRODUCTS += $(TARRY_VIEW) $(BUILD)/bin/pprof

include pprof/html/build.mk cli/converters/build.mk cli/launch/build.mk
