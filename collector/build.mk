MIGRATIONS := $(sort $(wildcard migrations/*.sql))
COLLECTOR_SOURCES := $(call sources,collector) build/embedded/migrations.c build/embedded/pages.c
COLLECTOR_LIBRARIES := -lmicrohttpd -lpq -lcurl

$(eval $(call program,framegate-collector,$(COLLECTOR_SOURCES) $(CORE_SOURCES), \
                      $(COLLECTOR_LIBRARIES) $(CORE_LIBRARIES)))

all: build/framegate-collector
TESTED_PROGRAMS += build/sanitized/framegate-collector

build/embedded/migrations.c: $(MIGRATIONS)
build/embedded/pages.c: $(DASHBOARD_FILES)
