VIEWS_OBJECTS := $(call objects,$(wildcard views/*.c views/*/*.c))
$(VIEWS_OBJECTS): PART_CFLAGS += $(READER_CFLAGS)

# All that the commands share.
COMMAND_OBJECTS := $(VIEWS_OBJECTS) $(ANALYSES_OBJECTS) $(READER_OBJECTS) $(SYMBOLS_OBJECTS) $(FORMAT_OBJECTS) \
	$(BASE_OBJECTS)

# A program that links this takes only the objects that it uses, and so only their libraries.
COMMAND_ARCHIVE := $(BUILD)/obj/libcommands.a

$(COMMAND_ARCHIVE): $(COMMAND_OBJECTS)
	$(RM) $@
	$(AR) qcs $@ $^

include views/html/build.mk
