# How long large traces take to import, and in how much memory.
.PHONY: bench-import
bench: bench-import
bench-import: build/framegate
	@.ci/install-packages bench
	@node benchmarks/import/main.mjs
