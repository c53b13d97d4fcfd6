BASE_OBJECTS := $(call objects,$(wildcard base/*.c base/*/*.c))
