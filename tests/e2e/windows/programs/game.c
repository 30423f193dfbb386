#include "framegate.h"

__declspec(dllexport) void update(void);

void update(void)
{
    FG_BEGIN("reloaded");
    FG_END();
}
