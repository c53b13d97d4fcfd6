# The ITT collector, and the way out to other collectors. ITT's interface needs no library.
ITT_OBJECTS := $(call objects,$(wildcard adapters/itt/*.c))

$(BUILD)/lib/libtarry-itt.so: $(ITT_OBJECTS) $(PLUGIN_STAMP) $(LIBTARRY) adapters/itt/exports.map | $(BUILD)/lib
	$(LINK_LIBRARY)

PRODUCTS += $(BUILD)/lib/libtarry-itt.so
LINT_FLAGS += -Itests/programs/itt/client
