# The calls themselves are C, and part of libtarry. Only the module file needs a Fortran compiler.
GFORTRAN ?= gfortran

# gfortran leaves an unchanged module file as old as it was.
$(BUILD)/include/tarry.mod: $(BUILD)/include/tarry/tarry.f90
	$(GFORTRAN) -fsyntax-only -J$(@D) $<
	touch $@

PRODUCTS += $(BUILD)/include/tarry/tarry.f90
ifneq ($(shell command -v $(GFORTRAN)),)
PRODUCTS += $(BUILD)/include/tarry.mod
else
$(call left_out,tarry.mod,$(GFORTRAN))
endif
