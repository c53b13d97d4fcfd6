FORMAT_OBJECTS := $(call objects,$(wildcard format/*.c format/*/*.c))
