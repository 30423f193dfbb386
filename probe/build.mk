# On Linux the hook is two libraries, which the runner looks for beside itself. It preloads the first, which
# loads the second into programs that use the GPU. The second is also the Vulkan layer. Neither is
# ever sanitized, because the programs that load them are not.
HOOK_FLAGS = $(LANGUAGE) -I. -Iprobe $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fvisibility=hidden
HOOK_LIBRARIES := libframegate-hook.so libframegate-gpu.so
HOOK_SOURCES := $(wildcard probe/hook/*.c probe/hook/vulkan/*.c) probe/framegate.c
GPU_OBJECTS := $(patsubst %.c,build/obj/%.pic.o,\
    $(HOOK_SOURCES) \
    $(filter-out %/preload.c,$(call sources,probe/hook/linux probe/hook/gl probe/hook/cuda)))

build/libframegate-hook.so: probe/hook/linux/preload.c probe/hook/linux/preload.map probe/hook/preload.h \
                            probe/source/observer.h
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(HOOK_FLAGS) -O2 -foptimize-sibling-calls -fno-stack-protector -shared -nostdlib \
	    -Wl,--version-script=probe/hook/linux/preload.map $(LDFLAGS) $< -o $@

build/obj/%.pic.o: %.c
	@mkdir -p $(@D)
	@echo "cc   $< (for the hook)"
	@$(CC) $(HOOK_FLAGS) -MMD -MP -c $< -o $@

build/libframegate-gpu.so: $(GPU_OBJECTS)
	@echo "link $@"
	@$(CC) $(CFLAGS) -shared -pthread -Wl,-z,nodelete,-z,defs $(LDFLAGS) $^ -ldl -o $@

$(addprefix build/sanitized/,$(HOOK_LIBRARIES)): build/sanitized/%: build/%
	@install -D $< $@

build/framegate: | $(addprefix build/,$(HOOK_LIBRARIES))
TESTED_PROGRAMS += $(addprefix build/sanitized/,$(HOOK_LIBRARIES))

# Likewise the library that samples a program.
build/libframegate-sampler.so build/sanitized/libframegate-sampler.so: $(wildcard probe/sampler/*)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(LANGUAGE) -I. $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -shared -fPIC -fvisibility=hidden \
	    -Wl,-z,now $(LDFLAGS) probe/sampler/sampler.c -ldl -lrt -o $@

build/framegate: | build/libframegate-sampler.so
TESTED_PROGRAMS += build/sanitized/libframegate-sampler.so

# The probe and Tracy's entry points, for other languages.
LIBRARY_SOURCES := probe/framegate.c probe/compat/tracy_exports.c

build/libframegate.so: $(LIBRARY_SOURCES) $(wildcard probe/*.h probe/compat/*.h probe/compat/*/*.h)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -shared -fPIC -fno-semantic-interposition \
	    -Wl,-Bsymbolic-functions,-soname,libframegate.so $(LDFLAGS) $(LIBRARY_SOURCES) -ldl -o $@

all: build/libframegate.so
TESTED_PROGRAMS += build/libframegate.so

# The two files that users copy are committed, so that they need no build. They are written only on
# request, so that a lint can tell whether they are current.
.PHONY: probe-files lint-probe-files
probe-files:
	@probe/source/join.sh api.h >probe/framegate.h
	@probe/source/join.sh framegate.c >probe/framegate.c

lint-all: lint-probe-files
lint-probe-files:
	@echo "probe/framegate.[ch] are current"
	@probe/source/join.sh api.h | cmp - probe/framegate.h && \
	    probe/source/join.sh framegate.c | cmp - probe/framegate.c || \
	    { echo "They are made from probe/source: edit that, and run \`make format\`"; exit 1; }
