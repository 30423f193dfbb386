BENCH_PROBE_SOURCES := benchmarks/probe/main.c benchmarks/probe/workloads.c probe/framegate.c \
                       $(wildcard runner/import/raw_*.c) runner/os/files.c \
                       runner/os/linux/files.c
$(eval $(call program,bench-probe,$(BENCH_PROBE_SOURCES) $(CORE_SOURCES),$(CORE_LIBRARIES)))

.PHONY: bench-probe
bench: bench-probe
bench-probe: build/bench-probe
	@build/bench-probe
