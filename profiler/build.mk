# libtarry: the profiler, and the adapters that need nothing but libc.
CORE_ADAPTERS := tau fortran hooks libc regions flow pipeline perfstubs kokkos
CORE_SOURCES := $(wildcard rts/*.c groups/*.c profiler/*.c $(CORE_ADAPTERS:%=adapters/%/*.c))
CORE_OBJECTS := $(call objects,$(CORE_SOURCES)) $(FORMAT_OBJECTS)
LIBTARRY := $(BUILD)/lib/libtarry.so

$(CORE_OBJECTS): PART_CFLAGS += -fno-plt -fno-semantic-interposition

$(LIBTARRY).$(SOVERSION): $(CORE_OBJECTS) | $(BUILD)/lib
	$(LINK_LIBRARY)

$(BUILD)/lib/libtarry.a: $(CORE_OBJECTS) | $(BUILD)/lib
	$(RM) $@
	$(AR) rcs $@ $^

PRODUCTS += $(LIBTARRY) $(BUILD)/lib/libtarry.a
