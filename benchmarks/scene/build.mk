# Another variant of the scene is one command: cc -O2 $(SCENE_FLAGS) $(SCENE_SOURCES) -lm
SCENE_SOURCES := $(call sources,benchmarks/scene) probe/framegate.c

# Fused multiply-adds would make the picture depend on the optimiser. The alignment keeps an edit
# in one function from changing the speed of the others by moving them.
SCENE_CODE_FLAGS := -ffp-contract=off -fno-math-errno -falign-functions=64 -falign-loops=64
SCENE_FLAGS := $(LANGUAGE) -I. -Iprobe $(SCENE_CODE_FLAGS)

$(eval $(call program,scene,$(SCENE_SOURCES),-lm))
build/obj/benchmarks/scene/%.o: LANGUAGE += $(SCENE_CODE_FLAGS)
build/sanitized/obj/benchmarks/scene/%.o: LANGUAGE += $(SCENE_CODE_FLAGS)

all: build/scene
TESTED_PROGRAMS += build/sanitized/scene
