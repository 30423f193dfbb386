# Builds the demo's copy of the example scene. demo.sh sets SCENE_FLAGS, and framegate the variant.
OUT := build/$(FRAMEGATE_VARIANT)
SOURCES := $(sort $(shell find benchmarks probe -name '*.c'))

$(OUT)/scene: $(SOURCES:%.c=$(OUT)/%.o)
	$(CC) $(OPTIMISE) $(SCENE_FLAGS) -frecord-gcc-switches -pthread $^ -lm -o $@

$(OUT)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(OPTIMISE) $(SCENE_FLAGS) -frecord-gcc-switches -c $< -o $@
