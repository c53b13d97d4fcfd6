# PAPI and hwloc are plugins, loaded only by the runs that need them.
PAPI_CFLAGS ?= $(if $(call has_package,papi),$(call package_cflags,papi))
PAPI_LIBS ?= $(if $(call has_package,papi),$(call package_libs,papi),-lpapi)

$(BUILD)/obj/rts/papi/plugin.o: PART_CFLAGS += $(PAPI_CFLAGS)
$(BUILD)/lib/libtarry-papi.so: private PART_LIBS = $(PAPI_LIBS)
$(BUILD)/obj/rts/hwloc/plugin.o: PART_CFLAGS += $(call package_cflags,hwloc)
$(BUILD)/lib/libtarry-hwloc.so: private PART_LIBS = $(call package_libs,hwloc)

$(BUILD)/lib/libtarry-papi.so $(BUILD)/lib/libtarry-hwloc.so: \
		$(BUILD)/lib/libtarry-%.so: $(BUILD)/obj/rts/%/plugin.o $(PLUGIN_STAMP) rts/plugin.map | $(BUILD)/lib
	$(LINK_LIBRARY)

PRODUCTS += $(if $(call has_header,papi.h,$(PAPI_CFLAGS)),$(BUILD)/lib/libtarry-papi.so,\
	$(call left_out,hardware counters,PAPI))
PRODUCTS += $(if $(call has_package,hwloc),$(BUILD)/lib/libtarry-hwloc.so,$(call left_out,placement,hwloc))
