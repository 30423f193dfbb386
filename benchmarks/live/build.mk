# Real comparisons of the example scene beside busy neighbours. It takes too long to be part of
# `make bench`; docs/contributing.md lists its variables.
.PHONY: bench-live
bench-live: build/framegate build/scene
	@CC='$(CC)' SCENE_FLAGS='$(SCENE_FLAGS)' SCENE_SOURCES='$(SCENE_SOURCES)' \
	    node benchmarks/live/main.mjs
