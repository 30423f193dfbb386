# `make windows` cross-builds build/windows/framegate/, a folder that needs nothing installed.
WINDOWS_TARGET := x86_64-w64-mingw32
WINDOWS_CC := $(WINDOWS_TARGET)-gcc
WINDOWS_FOLDER := build/windows/framegate
WINDOWS_LIBRARIES := build/conda/windows/Library
WINDOWS_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_WIN32_WINNT=0x0a00 -I. -Iprobe
WINDOWS_SOURCES := $(PORTABLE_SOURCES) $(call sources,runner/os/windows) $(CORE_SOURCES)
WINDOWS_OBJECTS := $(patsubst %.c,build/windows/obj/%.o,$(WINDOWS_SOURCES)) build/windows/obj/manifest.o

.PHONY: windows
windows:
	@.ci/install-packages build windows
	@$(SUBMAKE) $(addprefix $(WINDOWS_FOLDER)/,framegate.exe framegate.dll libframegate-hook.dll scene.exe)
	@mkdir -p $(WINDOWS_FOLDER)/probe
	@cp -r probe/framegate.[ch] probe/CMakeLists.txt probe/adapters probe/compat $(WINDOWS_FOLDER)/probe
	@echo "$(WINDOWS_FOLDER) is ready to copy"

$(WINDOWS_LIBRARIES)/lib/libjansson.a:
	@runner/os/windows/libraries.sh $(dir $(WINDOWS_LIBRARIES)) $(WINDOWS_CC)

build/windows/obj/%.o: %.c | $(WINDOWS_LIBRARIES)/lib/libjansson.a
	@mkdir -p $(@D)
	@echo "cc   $< (Windows)"
	@$(WINDOWS_CC) $(WINDOWS_FLAGS) -isystem $(WINDOWS_LIBRARIES)/include $(WARNINGS) -Werror -O2 \
	    -MMD -MP -c $< -o $@

build/windows/obj/manifest.o: runner/os/windows/framegate.manifest
	@mkdir -p $(@D)
	@echo '1 24 "$<"' | $(WINDOWS_TARGET)-windres --output-format=coff -o $@

$(WINDOWS_FOLDER)/framegate.exe: $(WINDOWS_OBJECTS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(WINDOWS_CC) -static -Wl,--stack,8388608 $^ \
	    $(addprefix $(WINDOWS_LIBRARIES)/lib/,libjansson.a libcurl.lib zstd.lib libsodium.lib yaml.lib iconv.lib) \
	    -ldbghelp -lwinmm -o $@
	@runner/os/windows/bundle.sh $@ $(WINDOWS_LIBRARIES)/bin $(dir $(WINDOWS_LIBRARIES))

$(WINDOWS_FOLDER)/scene.exe: $(shell find benchmarks/scene -name '*.[ch]') probe/framegate.c probe/framegate.h
	@mkdir -p $(@D)
	@echo "link $@"
	@$(WINDOWS_CC) $(SCENE_FLAGS) $(WARNINGS) -O2 -static $(SCENE_SOURCES) -o $@

$(WINDOWS_FOLDER)/framegate.dll: $(LIBRARY_SOURCES) $(wildcard probe/*.h probe/compat/*.h probe/compat/*/*.h)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(WINDOWS_CC) -DFRAMEGATE_EXPORT $(WARNINGS) -O2 -shared -static $(LIBRARY_SOURCES) \
	    -Wl,--out-implib,$(@:.dll=.lib) -o $@

# Vulkan's headers are the same on every system, and are taken from this one.
WINDOWS_HOOK_SOURCES := $(HOOK_SOURCES) $(call sources,probe/hook/windows probe/hook/d3d)
build/windows/obj/probe/%.o: WINDOWS_FLAGS += -idirafter /usr/include

$(WINDOWS_FOLDER)/libframegate-hook.dll: $(patsubst %.c,build/windows/obj/%.o,$(WINDOWS_HOOK_SOURCES))
	@mkdir -p $(@D)
	@echo "link $@"
	@$(WINDOWS_CC) -shared -static $^ -lpthread -o $@
