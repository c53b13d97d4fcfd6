.PHONY: bench

# make bench BENCH="timers mpi" runs just those modules.
bench: all
	PAPI_FLAGS='$(PAPI_CFLAGS) $(PAPI_LIBS)' TARRY_PREFIX=$(abspath $(BUILD)) $(PYTHON) -B bench/main.py $(BENCH)
