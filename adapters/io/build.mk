IO_OBJECTS := $(call objects,$(wildcard adapters/io/*.c))

# These would rename or redefine the functions that the library stands in for.
$(IO_OBJECTS): override CFLAGS += -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS -U_TIME_BITS
$(IO_OBJECTS): PART_CFLAGS += -fno-plt

$(BUILD)/lib/libtarry-io.so: $(IO_OBJECTS) $(LIBTARRY) adapters/io/exports.map | $(BUILD)/lib
	$(LINK_LIBRARY)

PRODUCTS += $(BUILD)/lib/libtarry-io.so
