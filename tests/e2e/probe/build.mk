# probe-cases is instrumented in every way the tests need; probe-driver prints what was recorded.
PROBE_CASES_SOURCES := $(call sources,tests/e2e/probe/programs/cases) probe/framegate.c
PROBE_DRIVER_SOURCES := tests/e2e/probe/programs/driver.c $(CORE_SOURCES) \
                        $(filter-out %/main.c,$(RUNNER_SOURCES))
$(eval $(call program,probe-cases,$(PROBE_CASES_SOURCES)))
$(eval $(call program,probe-driver,$(PROBE_DRIVER_SOURCES),$(RUNNER_LIBRARIES) $(CORE_LIBRARIES)))
TESTED_PROGRAMS += build/sanitized/probe-cases build/sanitized/probe-driver
