# The library that `--hook` preloads, or adds as a Vulkan layer. The runner looks for it beside
# itself. It is never sanitized, because the programs that load it are not.
HOOK_SOURCES := $(call sources,probe/hook) probe/framegate.c

build/libframegate-hook.so build/sanitized/libframegate-hook.so: $(HOOK_SOURCES) $(wildcard probe/*.h probe/*/*.h)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(LANGUAGE) -I. -Iprobe $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -O2 -foptimize-sibling-calls \
	    -shared -fPIC -fvisibility=hidden -Wl,-Bsymbolic-functions $(LDFLAGS) $(HOOK_SOURCES) -ldl -o $@

build/framegate: | build/libframegate-hook.so
TESTED_PROGRAMS += build/sanitized/libframegate-hook.so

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
