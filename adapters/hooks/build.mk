# The hooks themselves are part of libtarry. This object goes into programs, whatever built Tarry.
$(BUILD)/obj/adapters/hooks/linked/catch.o: override CFLAGS := -O2

$(BUILD)/lib/tarry-catch.o: $(BUILD)/obj/adapters/hooks/linked/catch.o | $(BUILD)/lib
	cp $< $@

PRODUCTS += $(BUILD)/lib/tarry-catch.o
