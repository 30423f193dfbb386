$(eval $(call program,long-run,benchmarks/dashboard/long_run.c probe/framegate.c))

# ONLY=word runs the matching files of cases/.
.PHONY: bench-dashboard
bench: bench-dashboard
bench-dashboard: build/framegate build/framegate-collector build/long-run $(NPM_PACKAGES)
	@node benchmarks/dashboard/main.mjs $(ONLY)
