.PHONY: bench-tracy
bench-tracy: build/libframegate.a
	@benchmarks/tracy/compare.sh
