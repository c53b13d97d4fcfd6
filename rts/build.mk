# PAPI is a plugin, loaded only by the runs that need it.
PAPI_CFLAGS ?= $(if $(call has_package,papi),$(call package_cflags,papi))
PAPI_LIBS ?= $(if $(call has_package,papi),$(call package_libs,papi),-lpapi)

$(BUILD)/obj/rts/papi/plugin.o: PART_CFLAGS += $(PAPI_CFLAGS)
$(BUILD)/lib/libtarry-papi.so: private PART_LIBS = $(PAPI_LIBS)
$(BUILD)/lib/libtarry-papi.so: $(BUILD)/obj/rts/papi/plugin.o $(PLUGIN_PARTS) | $(BUILD)/lib
	$(LINK_LIBRARY)

PRODUCTS += $(if $(call has_header,papi.h,$(PAPI_CFLAGS)),$(BUILD)/lib/libtarry-papi.so,\
	$(call left_out,hardware counters,PAPI))
