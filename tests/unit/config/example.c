#include "tests/unit/config/example.h"

#include "tests/unit/harness/test.h"

const char example_text[] = "# Caf\xc3\xa9\n"
                            "strict: yes\n"
                            "max_time: 1.5m\n"
                            "baseline: stored\n"
                            "schedule: interleaved\n"
                            "accept_trailers: true\n"
                            "main_branch: trunk\n"
                            "machine: rack\n"
                            "fetch: sh sync.sh\n"
                            "binary: game\n"
                            "threshold: 3%\n"
                            "rules:\n"
                            "  - { frame: p99_ms, max: 16.6 }\n"
                            "ignore: debug/*\n"
                            "variants:\n"
                            "  o2:\n"
                            "    build: |\n"
                            "      make clean\n"
                            "      make\n"
                            "  lto: { build: make lto, binary: [a, b], build_timeout: 2h }\n"
                            "benchmarks:\n"
                            "  city: &city\n"
                            "    command: ./game caf\xc3\xa9\n"
                            "    version: 1.10\n"
                            "    inputs: [levels, config.ini]\n"
                            "    runs: 5\n"
                            "    warmup: 20\n"
                            "    timeout: 90\n"
                            "    accept_exit: [3, 4]\n"
                            "    capture: frames.csv\n"
                            "    budget: 8.3\n"
                            "    gate: render:submit\n"
                            "    pin: { revision: v1.0, threshold: 10 }\n"
                            "    renames: [{ from: sim, to: update }]\n"
                            "    rules:\n"
                            "      - { block: update/*, threshold: 10% }\n"
                            "      - { counter: draw_calls, threshold: 0 }\n"
                            "      - checksum: true\n"
                            "  forest:\n"
                            "    <<: *city\n"
                            "    threshold: 7.5\n"
                            "    variants: lto\n"
                            "    report_only: true\n"
                            "    runs: 7\n"
                            "    pin:\n";

struct config parsed(struct arena *arena, const char *text)
{
    struct config config;
    struct error err;
    if (!config_parse(arena, CONFIG_FILE, bytes_of(text), &config, &err))
        test_fail(__FILE__, __LINE__, "%s", err.message);
    return config;
}
