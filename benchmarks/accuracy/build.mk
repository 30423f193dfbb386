# The engine's tests use everything here but the table.
ACCURACY_SOURCES := $(filter-out %/main.c,$(call sources,benchmarks/accuracy))
$(eval $(call program,bench-accuracy,benchmarks/accuracy/main.c $(ACCURACY_SOURCES) $(CORE_SOURCES),$(CORE_LIBRARIES)))

NOISE_RECORDINGS = $(if $(FRAMEGATE_DATA),$(sort $(wildcard $(FRAMEGATE_DATA)/noise/batch-*.csv.gz)))

.PHONY: bench-accuracy
bench-accuracy: build/bench-accuracy
	@gzip -dcf $(NOISE_RECORDINGS) </dev/null | build/bench-accuracy
