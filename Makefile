# make             build/framegate and build/framegate-collector
# make packages    install what that and the demo need, with apt-get
# make demo        measure the example scene, catch a regression, serve the dashboard
# make demo-builds compare O2, LTO and PGO builds of that scene
# make test        the tests, under ASan and UBSan (ONLY=word runs the matching ones)
# make test-slow   the tests that take minutes or need other toolchains
# make lint        formatters, linters and the type checker
# make bench       framegate's own benchmarks
# make install     into PREFIX (/usr/local), under DESTDIR; also make dist and make deb
# make windows     the runner and the example scene for Windows, in build/windows/framegate
#
# Each folder's build.mk holds its rules. Every program is built twice: into build/ to ship, and
# into build/sanitized/ for the tests.

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
SANITIZE := -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
            -fno-omit-frame-pointer -Werror
LANGUAGE := -std=c11 -D_GNU_SOURCE -pthread
INCLUDES = -I. -Iprobe $(shell pkg-config --silence-errors --cflags libpq)
SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,build/obj/%.o,$(1))
sanitized = $(patsubst %.c,build/sanitized/obj/%.o,$(1))

# $(call program,NAME,SOURCES,LIBRARIES) links build/NAME and build/sanitized/NAME.
define program
build/$(1): $(call objects,$(2))
	@echo "link $$@"
	@$$(CC) $$(CFLAGS) $$(LDFLAGS) -pthread $$^ $(3) -o $$@
build/sanitized/$(1): $(call sanitized,$(2))
	@echo "link $$@"
	@$$(CC) $$(SANITIZE) $$(LDFLAGS) -pthread $$^ $(3) -o $$@
endef

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all packages clean

# A first build names the packages that are missing. Tests and demos install their own.
FIRST_BUILD := $(if $(wildcard build/framegate-collector),,$(filter all install deb,$(or $(MAKECMDGOALS),all)))
MISSING := $(if $(FIRST_BUILD),$(shell .ci/install-packages --check compile 2>&1))
$(if $(MISSING),$(error $(MISSING). `make packages` does that with apt-get))

build/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "cc   $<"
	@$(CC) $(LANGUAGE) $(INCLUDES) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

build/sanitized/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "cc   $< (sanitized)"
	@$(CC) $(LANGUAGE) $(INCLUDES) $(WARNINGS) $(CPPFLAGS) $(SANITIZE) -MMD -MP -c $< -o $@

include $(wildcard $(addsuffix /build.mk,probe core runner dashboard collector benchmarks tests))
-include $(shell find build/obj build/sanitized/obj build/windows/obj -name '*.d' 2>/dev/null)

packages:
	@.ci/install-packages build

clean:
	rm -rf build
