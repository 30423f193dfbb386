.PHONY: demo
demo:
	@.ci/install-packages build
	@$(SUBMAKE) build/framegate build/framegate-collector
	@SCENE_FLAGS='$(SCENE_FLAGS)' benchmarks/demo/demo.sh
