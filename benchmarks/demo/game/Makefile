# Builds the demo's copy of the example scene. demo.sh sets SCENE_FLAGS.
SOURCES := $(sort $(shell find benchmarks probe -name '*.c'))

build/scene: $(SOURCES:%.c=build/%.o)
	$(CC) -O2 -g $(SCENE_FLAGS) -pthread $^ -lm -o $@

build/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -O2 -g $(SCENE_FLAGS) -c $< -o $@
