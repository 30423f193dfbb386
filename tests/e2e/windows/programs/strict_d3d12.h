/* The parts of Direct3D 12 that strict_d3d12.c has, and that mingw's headers lack. */
#ifndef TESTS_WINDOWS_STRICT_D3D12_H
#define TESTS_WINDOWS_STRICT_D3D12_H

#include <d3d12.h>

/* clang-format off */
static const GUID configuration_class = { 0x7cda6aca, 0xa03e, 0x49c8, { 0x94, 0x58, 0x03, 0x34, 0xd2, 0x0e, 0x07, 0xce } };
static const GUID configuration_id = { 0x8aaf9303, 0xad25, 0x48b9, { 0x9a, 0x57, 0xd9, 0xc3, 0x7e, 0x00, 0x9d, 0x9f } };
static const GUID factory_class = { 0x114863bf, 0xc386, 0x4aee, { 0xb3, 0x9d, 0x8f, 0x0b, 0xbb, 0x06, 0x29, 0x55 } };
static const GUID factory_id = { 0x61f307d3, 0xd34e, 0x4e7c, { 0x83, 0x74, 0x3b, 0xa4, 0xde, 0x23, 0xcc, 0xcb } };
/* clang-format on */

struct configuration {
    const struct configuration_methods {
        void *unknown[3], *set_version;
        HRESULT (*make_factory)(void *it, UINT version, const char *path, REFIID id, void **made);
    } * methods;
};

struct factory {
    const struct factory_methods {
        void *unknown[3], *settings[6];
        HRESULT(*make_device)
        (void *it, IUnknown *adapter, D3D_FEATURE_LEVEL level, REFIID id, void **made);
    } * methods;
};

enum {
    BEGIN_PASS_SLOT = 68,
    END_PASS_SLOT = 69,
    PASS_SUSPENDS = 2,
};

typedef void pass_beginner(void *list, UINT count, void *targets, void *depth, UINT flags);
typedef void pass_ender(void *list);

#endif
