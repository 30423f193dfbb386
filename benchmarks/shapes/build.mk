# Trials of `framegate ab` on each shape of program, quiet and loaded. They take too long to be part
# of `make bench`; docs/figures.md describes them.
SHAPES_SOURCES := benchmarks/shapes/shape.c benchmarks/scene/device.c \
    $(call sources,benchmarks/scene/base) probe/framegate.c
$(eval $(call program,shape,$(SHAPES_SOURCES),-lm))
$(eval $(call program,neighbour,benchmarks/shapes/neighbour.c,-lm))

.PHONY: bench-shapes
bench-shapes: build/framegate build/shape build/neighbour
	@node benchmarks/shapes/main.mjs
