.PHONY: test test-extended unit-test sanitize

# Debian's Python, which sees Debian's packages.
PYTHON ?= /usr/bin/python3

PYTEST = TARRY_PREFIX=$(abspath $(BUILD)) $(PYTHON) -B -m pytest -c tests/pytest.ini $(PYTEST_FLAGS)

test: all unit-test
	$(PYTEST) -n auto --ignore tests/extended tests

# Slow tests, and those on other MPIs and libraries from conda-forge. They need micromamba.
test-extended: all
	$(PYTEST) tests/extended

# tests/unit/runtime_*.c link the runtime's objects; tests/unit/reader_*.c those of the commands.
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/runtime_*.c tests/unit/reader_*.c))

$(BUILD)/obj/tests/unit/reader_%.o: PART_CFLAGS += $(READER_CFLAGS)

$(BUILD)/tests/runtime_%: $(BUILD)/obj/tests/unit/runtime_%.o $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -lcmocka -lm

$(BUILD)/tests/reader_%: $(BUILD)/obj/tests/unit/reader_%.o $(COMMAND_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $(READER_LIBS) -lcmocka

unit-test: $(UNIT_TESTS)
	@set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	for test in $^; do PROFILEDIR=$$scratch/$${test##*/} $$test; done

sanitize:
	$(MAKE) BUILD=$(BUILD)/asan CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all' unit-test
	$(MAKE) BUILD=$(BUILD)/tsan CFLAGS='-O1 -g -fsanitize=thread -Wno-tsan' unit-test

include tests/lint.mk tests/fuzz/build.mk
