# Each subfolder's build.mk holds its rules, and makes its benchmarks prerequisites of `bench`.
.PHONY: bench
bench:

include $(wildcard benchmarks/*/build.mk)
