$(eval $(call program,bench-fewer,benchmarks/fewer/main.c \
    $(filter-out %/main.c,$(call sources,benchmarks/verdict) $(RUNNER_SOURCES)) \
    $(ACCURACY_SOURCES) $(CORE_SOURCES),$(RUNNER_LIBRARIES) $(CORE_LIBRARIES)))

FEWER_SEED ?= 1
FEWER_TRIALS ?= 150
RECORDED_PAIRS := $(if $(FRAMEGATE_DATA),$(addprefix $(FRAMEGATE_DATA)/recorded/,cuda vulkan \
    vulkan-shared-gpu sleeping-pool sleeping-pool-loaded spinning-pool spinning-pool-loaded))

.PHONY: bench-fewer
bench-fewer: build/bench-fewer
	@$(if $(FRAMEGATE_DATA),,echo "Without FRAMEGATE_DATA, no recorded pairs are judged.")
	@build/bench-fewer $(FEWER_SEED) $(FEWER_TRIALS) $(RECORDED_PAIRS)
