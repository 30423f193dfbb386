#include "runner/identify/machine.h"

#include "core/base/text.h"
#include "core/run/machine.h"
#include "runner/os/system.h"

#include <string.h>

struct machine machine_detect(struct arena *arena, const char *name)
{
    struct system_facts facts = system_describe(arena);
    struct machine machine = { NULL,        facts.cpu,  facts.os,     facts.gpu,
                               facts.cores, facts.host, facts.driver, facts.cpu_quota };
    machine.name = name ? text_clean(arena, name, strlen(name)) : machine_class(arena, &machine);
    return machine;
}
