# make fuzz runs each libFuzzer target of this folder under ASan and UBSan, one after another:
#     make fuzz [FUZZ_SECONDS=600] [FUZZ_TARGETS="image archive"] [FUZZ_FLAGS=-max_len=100]
# Target NAME starts from the files in FUZZ_SEEDS_NAME, by default tests/data/NAME. What it learns stays
# in build/fuzz/corpus/NAME, and an input that fails is left in build/fuzz/findings.
.PHONY: fuzz

FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_CC ?= clang

FUZZ_SEEDS_image := tests/data/stored/native/tarry-data
FUZZ_SEEDS_archive := tests/data/stored/archives
FUZZ_SEEDS_tau_text := tests/data/tau
FUZZ_SEEDS_tau_xml := tests/data/tau/merged

fuzz:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) $(FUZZ_TARGETS:%=fuzz/%) \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

$(BUILD)/obj/tests/fuzz/%.o: PART_CFLAGS += $(READER_CFLAGS) -Wno-missing-prototypes

# From archives, a target takes only what it calls: of the commands, or of the runtime.
$(BUILD)/obj/libruntime.a: $(STATIC_OBJECTS)
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(filter-out %/main.o,$(PPROF_OBJECTS)) \
		$(call objects,views/export/tau.c) $(COMMAND_ARCHIVE) $(BUILD)/obj/libruntime.a
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $(READER_LIBS)

$(BUILD)/fuzzers/trace: $(OTF2_OBJECTS)
$(BUILD)/fuzzers/trace: PART_LIBS += $(COMMAND_ARCHIVE) $(OTF2_LIBS)

# GLib's slices would hide errors from ASan. Build ids from a fuzzer are nothing to ask a server about.
fuzz/%: $(BUILD)/fuzzers/%
	@mkdir -p $(BUILD)/corpus/$* $(BUILD)/findings
	G_SLICE=always-malloc DEBUGINFOD_URLS= PROFILEDIR=$(abspath $(BUILD))/profiles $< -max_total_time=$(FUZZ_SECONDS) \
		-timeout=20 -close_fd_mask=3 -artifact_prefix=$(BUILD)/findings/$*- $(FUZZ_FLAGS) \
		$(BUILD)/corpus/$* $(wildcard $(or $(FUZZ_SEEDS_$*),tests/data/$*))
