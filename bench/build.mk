.PHONY: bench

# make bench BENCH="timers mpi" runs just those modules.
bench: all
	TARRY_PREFIX=$(abspath $(BUILD)) $(PYTHON) -B bench/main.py $(BENCH)
