// A program that knows only Tracy. Its arguments are 11 or 12, and how often it collects.
#include "renderer.h"

#include "tracy/Tracy.hpp"
#include "tracy/TracyD3D11.hpp"
#include "tracy/TracyD3D12.hpp"

// Its text is spoilt as soon as its zone has begun.
static char made_at_run_time[8];

static void play11(int period)
{
    renderer11 renderer;
    renderer11_open(&renderer);
    TracyD3D11Ctx context = TracyD3D11Context(renderer.device, renderer.context);
    TracyD3D11ContextName(context, "main", 4);
    for (int frame = 0; frame < FRAMES; frame++) {
        {
            TracyD3D11Zone(context, "scene");
            TracyD3D11NamedZoneCS(context, off, "inactive", 0xff, 4, false);
            {
                TracyD3D11ZoneC(context, "light", 0xff);
                renderer11_copy(&renderer, 1);
            }
            TracyD3D11Collect(context); // inside a zone
            strcpy(made_at_run_time, "heavy");
            TracyD3D11ZoneTransient(context, zone, made_at_run_time, true);
            strcpy(made_at_run_time, "spoilt");
            renderer11_copy(&renderer, HEAVY);
        }
        renderer11_present(&renderer, frame);
        FrameMark;
        if (frame % period == 0) {
            TracyD3D11Collect(context);
        }
    }
    TracyD3D11Destroy(context);
}

static void play12(int period)
{
    queue direct;
    list commands = {};
    queue_open(&direct, device12_new(), D3D12_COMMAND_LIST_TYPE_DIRECT);
    TracyD3D12Ctx context = TracyD3D12Context(direct.device, direct.queue);
    TracyD3D12ContextName(context, "main", 4);
    for (int frame = 0; frame < FRAMES; frame++) {
        TracyD3D12NewFrame(context);
        list_reset(&commands, &direct);
        {
#ifdef TRACY_ENABLE
            static const tracy::SourceLocationData at = { "scene", "play12", __FILE__, 1, 0 };
            tracy::D3D12ZoneScope scene{ context, commands.list, &at, true };
#endif
            TracyD3D12NamedZoneS(context, off, commands.list, "inactive", 4, false);
            {
                TracyD3D12ZoneCS(context, commands.list, "light", 0xff, 4);
                list_copy(&commands, &direct, 1);
            }
            strcpy(made_at_run_time, "heavy");
            TracyD3D12ZoneTransientS(context, zone, commands.list, made_at_run_time, 4, true);
            strcpy(made_at_run_time, "spoilt");
            list_copy(&commands, &direct, HEAVY);
        }
        list_close(&commands);
        queue_execute(&direct, &commands);
        queue_present(&direct);
        FrameMark;
        if (frame % period == 0) {
            TracyD3D12Collect(context);
        }
    }
    TracyD3D12Destroy(context);
}

int main(int, char **argv)
{
    (atoi(argv[1]) == 11 ? play11 : play12)(atoi(argv[2]));
}
