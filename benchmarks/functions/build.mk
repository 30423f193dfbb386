# How often the guilty function and line are named. It takes too long to be part of `make bench`;
# docs/figures.md describes it.
build/without-perf: benchmarks/functions/without_perf.c
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) $< -o $@
TESTED_PROGRAMS += build/without-perf

.PHONY: bench-functions
bench-functions: build/framegate build/without-perf
	@CC='$(CC)' SCENE_SOURCES='$(SCENE_SOURCES)' \
	    SCENE_FLAGS='$(filter-out -falign-%,$(SCENE_FLAGS))' node benchmarks/functions/main.mjs
