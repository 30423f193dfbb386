# Adjusted history under a changing load. It takes too long to be part of `make bench`;
# docs/figures.md describes it.
.PHONY: bench-history
bench-history: build/framegate build/framegate-collector build/neighbour
	@node benchmarks/history/main.mjs
