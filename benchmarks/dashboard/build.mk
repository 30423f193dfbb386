# ONLY=word runs the matching files of cases/.
.PHONY: bench-dashboard
bench: bench-dashboard
bench-dashboard: build/framegate build/framegate-collector $(NPM_PACKAGES)
	@node benchmarks/dashboard/main.mjs $(ONLY)
