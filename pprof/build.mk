# The reader side: everything that the commands share.
PPROF_PACKAGES := glib-2.0 json-c libzstd
PPROF_OBJECTS := $(call objects,$(wildcard pprof/*/*.c))
PPROF_CFLAGS := $(call package_cflags,$(PPROF_PACKAGES))
PPROF_LIBS = $(call package_libs,$(PPROF_PACKAGES)) $(SYMBOLS_LIBS) -lm -ldl -pthread
LINT_FLAGS += $(PPROF_CFLAGS)

$(BUILD)/obj/pprof/%.o: PART_CFLAGS += $(PPROF_CFLAGS)

# A program that links this takes only the objects that it uses, and so only their libraries.
PPROF_ARCHIVE := $(BUILD)/obj/libpprof.a

$(PPROF_ARCHIVE): $(PPROF_OBJECTS) $(SYMBOLS_OBJECTS) $(FORMAT_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

# What `mpirun tarry merge` and `mpirun tarry report` load. The commands themselves link no MPI.
ifeq ($(HAVE_MPI),yes)
$(BUILD)/libexec/tarry/messenger.so: pprof/read/mpi/messenger.c pprof/read/mpi/messenger.h $(MPI_STAMP) \
		| $(BUILD)/libexec/tarry
	$(RUN_MPICC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -fPIC -fvisibility=hidden -shared $< -o $@

PRODUCTS += $(BUILD)/libexec/tarry/messenger.so
endif
