# O2, LTO and PGO of the example scene, as framegate.yml in this folder describes them.
.PHONY: demo-builds print-scene-recipe

demo-builds:
	@.ci/install-packages build variants
	@$(SUBMAKE) build/framegate
	@cd benchmarks/builds && CC=gcc ../../build/framegate builds
	@echo
	@cd benchmarks/builds && CC=clang ../../build/framegate builds

# The scene's flags and sources, for a compiler that runs in another folder.
print-scene-recipe:
	@echo $(patsubst -I%,-I$(SCENE_TOP)/%,$(SCENE_FLAGS)) $(addprefix $(SCENE_TOP)/,$(SCENE_SOURCES))
