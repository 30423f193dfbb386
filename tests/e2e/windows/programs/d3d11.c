/* Copies a texture once in one GPU block and forty times in another. */
#define COBJMACROS
#include "adapters/framegate_d3d11.h"

enum {
    FRAMES = 24,
    SIDE = 512
};

static ID3D11Resource *textures[2];

static void copy(fg_d3d11 *gpu, const char *name, int times)
{
    fg_d3d11_begin(gpu, name);
    for (int i = 0; i < times; i++)
        ID3D11DeviceContext_CopyResource(gpu->context, textures[i % 2], textures[1 - i % 2]);
    fg_d3d11_end(gpu);
}

int main(void)
{
    static fg_d3d11 gpu;
    ID3D11Device *device;
    ID3D11DeviceContext *context;
    if (FAILED(D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                 D3D11_SDK_VERSION, &device, NULL, &context)))
        return 1;
    const D3D11_TEXTURE2D_DESC description = {
        .Width = SIDE,
        .Height = SIDE,
        .MipLevels = 1,
        .ArraySize = 1,
        .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
        .SampleDesc.Count = 1,
        .BindFlags = D3D11_BIND_RENDER_TARGET,
    };
    for (int i = 0; i < 2; i++)
        ID3D11Device_CreateTexture2D(device, &description, NULL, (ID3D11Texture2D **)&textures[i]);

    fg_d3d11_open(&gpu, device, context);
    for (int frame = 0; frame < FRAMES; frame++) {
        fg_d3d11_begin(&gpu, "scene");
        copy(&gpu, "light", 1);
        copy(&gpu, "heavy", 40);
        fg_d3d11_end(&gpu);
        fg_d3d11_frame(&gpu);

        /* In place of Present, which would let the GPU fall only a few frames behind. */
        ID3D11DeviceContext_Flush(context);
        while (gpu.gpu.filling - gpu.gpu.oldest > 3)
            fg_d3d11_frame(&gpu);
        FG_FRAME();
    }
    fg_d3d11_close(&gpu);
    return 0;
}
