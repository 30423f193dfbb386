/* What the adapter for Direct3D 12 and the hook tell each other, as private data of Direct3D's
 * objects. The two may come from different releases, so nothing here changes. */
#ifndef FRAMEGATE_D3D12_HOOK_H
#define FRAMEGATE_D3D12_HOOK_H

#include <guiddef.h>

enum {
    FG_D3D12_ROLE_BYTES_ = 32
};

/* clang-format off */
static const struct {
    GUID role; /* of a queue that the hook follows; empty until the queue has had work */
    GUID own;  /* one byte on the adapter's own list and fence, which are not the program's work */
} fg_d3d12_notes_ = {
    { 0x6f1c0b53, 0x93d4, 0x4a7e, { 'f', 'r', 'a', 'm', 'e', 'g', 'a', 't' } },
    { 0x6f1c0b54, 0x93d4, 0x4a7e, { 'f', 'r', 'a', 'm', 'e', 'g', 'a', 't' } },
};
/* clang-format on */

#endif
