RUNNER_SOURCES := $(call sources,runner)
RUNNER_LIBRARIES := -lcurl -lyaml
$(eval $(call program,framegate,$(RUNNER_SOURCES) $(CORE_SOURCES),$(RUNNER_LIBRARIES) $(CORE_LIBRARIES)))

all: build/framegate
TESTED_PROGRAMS += build/sanitized/framegate
