FORMAT_OBJECTS := $(call objects,$(wildcard format/*.c))
