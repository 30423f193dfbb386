# The dashboard is three static files, which the collector embeds. For --html, the runner embeds
# report.js and the same style sheet.
DASHBOARD_FILES := $(addprefix build/dashboard/,index.html app.js app.css)
FIGURE_ROWS := build/dashboard/figures.js
DASHBOARD_SOURCES := $(shell find dashboard/src -type f) dashboard/tsconfig.json $(FIGURE_ROWS)
NPM_PACKAGES := dashboard/node_modules/.package-lock.json
NPM_BIN := dashboard/node_modules/.bin
ESBUILD := $(NPM_BIN)/esbuild --bundle --minify --log-level=warning --inject:$(FIGURE_ROWS) \
           --target=chrome111,firefox121,safari16.4

.PHONY: dashboard lint-web format-web

dashboard: $(DASHBOARD_FILES)

$(NPM_PACKAGES): dashboard/package.json dashboard/package-lock.json
	@echo "Installing the dashboard's packages with npm ci"
	@cd dashboard && npm ci --include=dev --no-audit --no-fund --loglevel=error
	@touch $@

build/dashboard/index.html: dashboard/src/index.html
	@mkdir -p $(@D)
	@cp $< $@

$(FIGURE_ROWS): core/run/figures.h
	@mkdir -p $(@D)
	@echo 'export const RUN_FIGURE_ROWS = [RUN_FIGURES(ROW, RECORDED_ROW)];' | \
	    $(CC) -E -P -include $< -D'ROW(name,...)=[#name, __VA_ARGS__],' \
	    -D'RECORDED_ROW(member,...)=ROW(__VA_ARGS__)' -x c - -o $@

build/dashboard/app.js: $(DASHBOARD_SOURCES) $(NPM_PACKAGES)
	@echo "bundle $@"
	@$(ESBUILD) dashboard/src/main.tsx --outfile=$@

build/dashboard/report.js: $(DASHBOARD_SOURCES) $(NPM_PACKAGES)
	@echo "bundle $@"
	@$(ESBUILD) dashboard/src/report/main.tsx --outfile=$@

build/dashboard/app.css: $(DASHBOARD_SOURCES) $(NPM_PACKAGES)
	@echo "bundle $@"
	@$(ESBUILD) dashboard/src/styles/app.css --outfile=$@

# The browser tests take Playwright from these packages.
TESTED_PROGRAMS += $(NPM_PACKAGES)

WEB_FILES = dashboard $(shell find $(wildcard benchmarks tests) -name '*.mjs')
PRETTIER := $(NPM_BIN)/prettier --config dashboard/package.json --log-level warn

lint-all: lint-web
format: format-web

lint-web: $(NPM_PACKAGES)
	@echo "tsc"
	@$(NPM_BIN)/tsc --project dashboard
	@echo "eslint"
	@$(NPM_BIN)/eslint --config dashboard/eslint.config.mjs --max-warnings 0 $(WEB_FILES)
	@echo "prettier"
	@$(PRETTIER) --check $(WEB_FILES)

format-web: $(NPM_PACKAGES)
	@$(PRETTIER) --write $(WEB_FILES)
