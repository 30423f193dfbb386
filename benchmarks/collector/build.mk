# It fills 4 GB of disk and takes minutes, so it is no part of `make bench`. COMMITS makes it
# smaller, and KEEP names a folder in which the filled database is kept for the next time.
.PHONY: bench-collector
bench-collector: build/framegate build/framegate-collector
	@node benchmarks/collector/main.mjs
