$(eval $(call program,bench-changes,$(call sources,benchmarks/changes) $(CORE_SOURCES),$(CORE_LIBRARIES)))

.PHONY: bench-changes
bench: bench-changes
bench-changes: build/bench-changes
	@build/bench-changes $(if $(FRAMEGATE_DATA),$(wildcard $(FRAMEGATE_DATA)/series))
