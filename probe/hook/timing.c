#include "probe/hook/timing.h"

#include "framegate.h"

#include <stdatomic.h>

static _Thread_local unsigned depth;

bool timing_enter(void)
{
    return depth++ == 0;
}

void timing_begin(enum hook_block block)
{
    if (block == BLOCK_DRAW)
        FG_BEGIN("draw");
    else if (block == BLOCK_UPLOAD)
        FG_BEGIN("upload");
    else if (block == BLOCK_SUBMIT)
        FG_BEGIN("submit");
    else if (block == BLOCK_SWAP)
        FG_BEGIN_WAIT("swap");
    else
        FG_BEGIN_WAIT("sync");
}

bool timing_leave(void)
{
    if (--depth > 0)
        return false;
    FG_END();
    return true;
}

bool timing_is_inside(void)
{
    return depth > 0;
}

bool timing_claims_frames(enum api api)
{
    static _Atomic enum api owner;
    enum api before = API_NONE;
    return atomic_compare_exchange_strong(&owner, &before, api) || before == api;
}

bool timing_end_frame(void)
{
    bool ends_turn = fg_in_lockstep();
    fg_frame_named(FG_HOOK_MARKER_);
    return ends_turn;
}
