/* A program that knows only Remotery, marks no frames, and has its own idea of bool. */
#include "Remotery.h"

typedef enum {
    false,
    true
} bool;

rmt_PropertyDefine_Group(game, "The game")
    rmt_PropertyDefine_U32(hits, 0, FrameReset, "In this frame", &game)
        rmt_PropertyDefine_F32(score, 10, NoFlags, "So far", &game)

            static void begin(const char *name)
{
    rmt_BeginCPUSampleDynamic(name, RMTSF_Aggregate);
}

int main(void)
{
    Remotery *instance;
    rmt_Settings()->port = 1;
    if (rmt_CreateGlobalInstance(&instance) != RMT_ERROR_NONE || !instance)
        return 1;
    for (int frame = 0; frame < 3; frame++) {
        rmt_BeginCPUSample(update, 0);
        begin("ai");
        rmt_PropertyAdd_U32(hits, 2);
        rmt_PropertyAdd_U32(hits, 3);
        rmt_PropertyAdd_F32(score, 1);
        rmt_EndCPUSample();
        rmt_EndCPUSample();
    }
    rmt_DestroyGlobalInstance(instance);
    return false;
}
