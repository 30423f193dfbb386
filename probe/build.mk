# The library that `--hook gl` preloads. The runner looks for it beside itself. It is never
# sanitized, because the programs that load it are not.
HOOK_SOURCES := $(call sources,probe/hook) probe/framegate.c

build/libframegate-gl.so build/sanitized/libframegate-gl.so: $(HOOK_SOURCES) $(wildcard probe/*.h probe/*/*.h)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(LANGUAGE) -I. -Iprobe $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -O2 -foptimize-sibling-calls \
	    -DFG_STAYS_APART_ -shared -fPIC -fvisibility=hidden -Wl,-Bsymbolic-functions $(LDFLAGS) $(HOOK_SOURCES) -ldl -o $@

all: build/libframegate-gl.so
TESTED_PROGRAMS += build/sanitized/libframegate-gl.so

# Likewise the library that samples a program.
build/libframegate-sampler.so build/sanitized/libframegate-sampler.so: $(wildcard probe/sampler/*)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(LANGUAGE) -I. $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -shared -fPIC -fvisibility=hidden \
	    -Wl,-z,now $(LDFLAGS) probe/sampler/sampler.c -ldl -lrt -o $@

build/framegate: | build/libframegate-sampler.so
TESTED_PROGRAMS += build/sanitized/libframegate-sampler.so
