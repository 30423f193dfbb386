# Programs that play scripts on a GPU, each with the probe and without, and stand-ins for drivers.
GPU_TESTS := build/gpu-tests
GPU_TEST_FLAGS = $(LANGUAGE) -Iprobe $(WARNINGS) -O1 -g
GPU_TEST_HEADERS := $(wildcard tests/e2e/gpu/*/*.h probe/*.h probe/adapters/*.h probe/compat/*.h)
GPU_TEST_LIBRARIES_vulkan := -lvulkan
GPU_TEST_LIBRARIES_gl := -lEGL -lOpenGL

$(GPU_TESTS)/%-marked: tests/e2e/gpu/programs/%.c build/obj/probe/framegate.o $(GPU_TEST_HEADERS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(GPU_TEST_FLAGS) $(filter-out %.h,$^) $(GPU_TEST_LIBRARIES_$*) -ldl -o $@

$(GPU_TESTS)/%-unmarked: tests/e2e/gpu/programs/%.c $(GPU_TEST_HEADERS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(GPU_TEST_FLAGS) -DFRAMEGATE_DISABLE $< $(GPU_TEST_LIBRARIES_$*) -o $@

STAND_IN = @mkdir -p $(@D) && echo "link $@" && $(CC) $(GPU_TEST_FLAGS) -O2 -shared -fPIC \
           -Wl,-Bsymbolic,-soname,$(@F) $< -o $@

$(GPU_TESTS)/libcuda.so.1: tests/e2e/gpu/drivers/cuda.c $(GPU_TEST_HEADERS)
	$(STAND_IN) -ldl

$(GPU_TESTS)/old/libcuda.so.1: tests/e2e/gpu/drivers/cuda.c $(GPU_TEST_HEADERS)
	$(STAND_IN) -ldl -DOLD_DRIVER

$(GPU_TESTS)/vulkan.so: tests/e2e/gpu/drivers/vulkan.c $(GPU_TEST_HEADERS)
	$(STAND_IN)
	@echo '{ "file_format_version": "1.0.0",' \
	    '"ICD": { "library_path": "./vulkan.so", "api_version": "1.0.0" } }' >$(@D)/vulkan.json

TESTED_PROGRAMS += $(addprefix $(GPU_TESTS)/,vulkan-marked vulkan-unmarked gl-marked gl-unmarked \
                     cuda-marked libcuda.so.1 old/libcuda.so.1 vulkan.so)
