# `make examples` builds each C and C++ file here into build/examples/.
.PHONY: examples

EXAMPLE_FLAGS = -Wall -Wextra -Iinclude -DPROFILING_ON $(CPPFLAGS) $(CFLAGS) -pthread $(LDFLAGS)
EXAMPLE_LIBS = -L$(BUILD)/lib -Wl,-rpath,'$$ORIGIN/../lib' -ltarry -lm
EXAMPLE_NEEDS := $(LIBTARRY) $(wildcard include/*.h include/*/*.h)
MPI_EXAMPLES := $(BUILD)/examples/cg
EXAMPLES := $(addprefix $(BUILD)/,$(basename $(wildcard examples/*.c examples/*.cpp)))

$(BUILD)/examples/%: examples/%.c $(EXAMPLE_NEEDS)
	@mkdir -p $(@D)
	$(CC) $(EXAMPLE_FLAGS) $< $(EXAMPLE_LIBS) -o $@

$(BUILD)/examples/%: examples/%.cpp $(EXAMPLE_NEEDS)
	@mkdir -p $(@D)
	$(CXX) $(EXAMPLE_FLAGS) $< $(EXAMPLE_LIBS) -o $@

$(MPI_EXAMPLES): $(BUILD)/examples/%: examples/%.c $(EXAMPLE_NEEDS) $(LIBTARRY_MPI)
	@mkdir -p $(@D)
	$(RUN_MPICC) $(EXAMPLE_FLAGS) $< -Wl,--push-state,--no-as-needed -ltarry-mpi -Wl,--pop-state $(EXAMPLE_LIBS) -o $@

examples: $(if $(HAVE_MPI),$(EXAMPLES),$(filter-out $(MPI_EXAMPLES),$(EXAMPLES)))
