ANALYSES_OBJECTS := $(call objects,$(wildcard analyses/*.c analyses/*/*.c))
$(ANALYSES_OBJECTS): PART_CFLAGS += $(READER_CFLAGS)
