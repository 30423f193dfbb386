# The engine's tests use everything here but the table.
ACCURACY_SOURCES := $(filter-out %/main.c,$(call sources,benchmarks/accuracy))
$(eval $(call program,bench-accuracy,benchmarks/accuracy/main.c $(ACCURACY_SOURCES) $(CORE_SOURCES),$(CORE_LIBRARIES)))

NOISE ?= $(if $(FRAMEGATE_DATA),$(FRAMEGATE_DATA)/noise/batch-*.csv.gz,benchmarks/accuracy/noise.csv.gz)

.PHONY: bench-accuracy record-noise
bench-accuracy: build/bench-accuracy
	@gzip -dc $(NOISE) | build/bench-accuracy

record-noise: build/framegate build/scene
	@node benchmarks/accuracy/record.mjs build/noise.csv.gz
	@echo "Judge it with: make bench-accuracy NOISE=build/noise.csv.gz"
