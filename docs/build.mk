.PHONY: docs

# Prints docs/settings.md with its two tables filled from base/settings/settings.def.
SETTINGS_PAGE = awk -f docs/settings.awk base/settings/settings.def docs/settings.md

docs: | $(BUILD)/generated
	$(SETTINGS_PAGE) >$(BUILD)/generated/settings.md
	cp $(BUILD)/generated/settings.md docs/settings.md

.PHONY: lint-docs
lint: lint-docs
lint-docs:
	@$(SETTINGS_PAGE) | cmp -s - docs/settings.md || { echo "docs/settings.md is out of date: run make docs"; false; }
