.PHONY: test unit-test lint format

# Debian's Python, which sees Debian's packages.
PYTHON ?= /usr/bin/python3

test: all unit-test
	TARRY_PREFIX=$(abspath $(BUILD)) $(PYTHON) -m pytest -n auto tests $(PYTEST_FLAGS)

# tests/unit/runtime_*.c link the runtime's objects; tests/unit/reader_*.c those of the commands.
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/runtime_*.c tests/unit/reader_*.c))

$(BUILD)/obj/tests/unit/reader_%.o: PART_CFLAGS += $(PPROF_CFLAGS)

$(BUILD)/tests/runtime_%: $(BUILD)/obj/tests/unit/runtime_%.o $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -lcmocka -lm

$(BUILD)/tests/reader_%: $(BUILD)/obj/tests/unit/reader_%.o $(PPROF_OBJECTS) $(SYMBOLS_OBJECTS) $(FORMAT_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $(PPROF_LIBS) -lcmocka

unit-test: $(UNIT_TESTS)
	@set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	for test in $^; do PROFILEDIR=$$scratch/$${test##*/} $$test; done
