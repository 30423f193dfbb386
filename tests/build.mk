# Unit tests link everything but the programs' main functions. Other folders add the programs that
# end-to-end tests run to TESTED_PROGRAMS, and their own checks to the lint-all target.
UNIT_SOURCES := $(call sources,tests/unit) $(CORE_SOURCES) $(ACCURACY_SOURCES) $(VERDICT_SOURCES) \
                collector/model/group.c collector/model/reconcile.c \
                $(filter-out %/main.c,$(RUNNER_SOURCES))
$(eval $(call program,unit-tests,$(UNIT_SOURCES),$(RUNNER_LIBRARIES) $(CORE_LIBRARIES)))

include tests/e2e/probe/build.mk tests/e2e/gpu/build.mk

.PHONY: test test-slow test-programs lint lint-all lint-format lint-shell lint-folders format

test:
	@.ci/install-packages build test
	@$(SUBMAKE) test-programs
	@tests/run.sh test $(ONLY)

test-slow:
	@.ci/install-packages build test slow
	@$(SUBMAKE) all test-programs $(if $(shell command -v micromamba),windows)
	@tests/run.sh slow $(ONLY)

test-programs: build/sanitized/unit-tests $(TESTED_PROGRAMS)

FOLDERS := $(wildcard benchmarks collector core probe runner tests)
C_FILES := $(filter-out probe/framegate.%,$(sort $(shell find $(FOLDERS) -name '*.[ch]' -o -name '*.[ch]pp')))
SHELL_FILES := .ci/run .ci/install-packages $(shell find $(FOLDERS) -name '*.sh' -o -name '*.bash')

lint:
	@.ci/install-packages build lint
	@$(SUBMAKE) lint-all

lint-all: lint-format lint-shell lint-folders $(patsubst %,build/tidy/%.ok,$(filter %.c,$(C_FILES)))

lint-format:
	@echo "clang-format"
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	@echo "shellcheck"
	@shellcheck -x $(SHELL_FILES)

lint-folders:
	@echo "folder order"
	@tests/folder-order.sh

TIDY_FLAGS = $(LANGUAGE) $(INCLUDES) $(patsubst -I%,-isystem %,$(shell pkg-config --cflags lua5.4))

# The libraries' headers are the same on Linux, so linting needs none of the Windows builds.
WINDOWS_TIDY_FLAGS = --target=$(WINDOWS_TARGET) $(WINDOWS_FLAGS) -idirafter /usr/include
build/tidy/runner/os/windows/%: TIDY_FLAGS = $(WINDOWS_TIDY_FLAGS)
build/tidy/probe/hook/windows/% build/tidy/probe/hook/d3d/%: TIDY_FLAGS = $(WINDOWS_TIDY_FLAGS)
build/tidy/tests/e2e/windows/%: TIDY_FLAGS = $(WINDOWS_TIDY_FLAGS)

build/tidy/tests/e2e/compat/%: TIDY_FLAGS += -Iprobe/compat

# clang-tidy drops -MMD and its kin, so the list of headers is asked of its preprocessor. That
# writes some paths in full, and they are shortened so that the tree can move.
TIDY_HEADERS = -Wp,-dependency-file,$(@:.ok=.d),-MT,$@,-MP
-include $(shell find build/tidy -name '*.d' 2>/dev/null)

build/tidy/%.ok: % .clang-tidy
	@mkdir -p $(@D)
	@echo "clang-tidy $<"
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) $(TIDY_HEADERS) $(WARNINGS) -Werror >$@.log 2>&1 || \
	    { cat $@.log; exit 1; }
	@sed -i "s|$$PWD/||g" $(@:.ok=.d)
	@touch $@

format:
	@clang-format -i $(C_FILES)
	@$(MAKE) --no-print-directory probe-files

.PHONY: test-faults test-threads test-bare

test-bare:
	@.ci/install-packages build test slow
	@$(SUBMAKE) test-programs
	@tests/run.sh bare

test-faults:
	@.ci/install-packages build objects
	@$(SUBMAKE) build/sanitized/framegate-collector
	@KILLS=$${KILLS:-100} node --test --test-concurrency=1 --test-reporter=spec tests/e2e/operating/faults.*.mjs

# The tests that use threads, under ThreadSanitizer in place of the usual two. It rebuilds them all.
test-threads:
	@rm -rf build/sanitized
	@for suite in probe/threads probe/scripts collector/api.test; do \
	    $(MAKE) --no-print-directory test ONLY=$$suite SANITIZE='-O1 -g -fsanitize=thread' || failed=1; \
	done; rm -rf build/sanitized; exit $${failed:-0}
