BASE_OBJECTS := $(call objects,$(filter-out base/plugin_stamp.c,$(wildcard base/*.c base/*/*.c)))
PLUGIN_STAMP := $(call objects,base/plugin_stamp.c)
PLUGIN_PARTS := $(PLUGIN_STAMP) base/plugin.map

# Tarry's libraries inline each other's private layouts, so they fit together only if these headers were the same.
SHARED_HEADERS := $(sort $(shell find include base format symbols rts profiler adapters -name '*.h' -o -name '*.def'))

$(BUILD)/generated/build_name.h: $(SHARED_HEADERS) | $(BUILD)/generated
	printf '#define BUILD_NAME "%s-%08x"\n' $(VERSION) $$(cat $^ | cksum | cut -d' ' -f1) > $@.new
	if cmp -s $@.new $@; then $(RM) $@.new; else mv $@.new $@; fi
