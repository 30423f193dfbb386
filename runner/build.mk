PORTABLE_SOURCES := $(filter-out runner/os/linux/% runner/os/windows/%,$(call sources,runner)) \
                    build/embedded/report.c probe/framegate.c
RUNNER_SOURCES := $(PORTABLE_SOURCES) $(call sources,runner/os/linux)
RUNNER_LIBRARIES := -lcurl -lyaml -ldw -lelf -lstdc++ -ldl
$(eval $(call program,framegate,$(RUNNER_SOURCES) $(CORE_SOURCES),$(RUNNER_LIBRARIES) $(CORE_LIBRARIES)))

build/embedded/report.c: build/dashboard/app.css build/dashboard/report.js

all: build/framegate
TESTED_PROGRAMS += build/sanitized/framegate

include runner/os/windows/build.mk
include runner/install/build.mk
