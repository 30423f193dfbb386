build/bench-gpu/libEGL.so.1: benchmarks/gpu/null_gl.c
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -shared -fPIC -Wl,-Bsymbolic,-soname,$(@F) $< -o $@

build/bench-gpu/frames: $(call objects,benchmarks/gpu/frames.c probe/framegate.c) build/bench-gpu/libEGL.so.1
	@$(CC) $(CFLAGS) -pthread $^ -lvulkan -o $@

.PHONY: bench-gpu
bench: bench-gpu
bench-gpu: build/framegate build/scene build/bench-gpu/frames build/gpu-tests/vulkan.so
	@node benchmarks/gpu/main.mjs
