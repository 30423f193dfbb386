# The verdict on generated programs. The unit tests use everything here but the table.
VERDICT_SOURCES := $(filter-out %/main.c,$(call sources,benchmarks/verdict))
$(eval $(call program,bench-verdict,benchmarks/verdict/main.c $(VERDICT_SOURCES) $(ACCURACY_SOURCES) \
    $(filter-out %/main.c,$(RUNNER_SOURCES)) $(CORE_SOURCES),$(RUNNER_LIBRARIES) $(CORE_LIBRARIES)))

VERDICT_SEED ?= 1
VERDICT_TRIALS ?= 10000
UNCHANGED := $(if $(FRAMEGATE_DATA),$(addprefix $(FRAMEGATE_DATA)/recorded/,cuda vulkan \
    vulkan-shared-gpu sleeping-pool sleeping-pool-loaded spinning-pool spinning-pool-loaded))

.PHONY: bench-verdict
bench-verdict: build/bench-verdict
	@$(if $(FRAMEGATE_DATA),,echo "Without FRAMEGATE_DATA, only the shipped noise is used.")
	@gzip -dc $(NOISE) | build/bench-verdict $(VERDICT_SEED) $(VERDICT_TRIALS) $(UNCHANGED)
