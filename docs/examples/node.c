/* The probe as an addon for Node, which cannot call C without one. Build it beside game.mjs:
 *
 *     cc -shared -fPIC -O2 -I/usr/include/node -I"$FRAMEGATE_PROBE" node.c \
 *         "$FRAMEGATE_PROBE/framegate.c" -pthread -o framegate.node
 */
#include "framegate.h"

#include <node_api.h>

static napi_value begin(napi_env env, napi_callback_info call)
{
    napi_value argument;
    char name[256] = "";
    napi_get_cb_info(env, call, &(size_t){ 1 }, &argument, NULL, NULL);
    napi_get_value_string_utf8(env, argument, name, sizeof name, NULL);
    fg_begin(name);
    return NULL;
}

static napi_value end(napi_env env, napi_callback_info call)
{
    fg_end();
    return NULL;
}

static napi_value counter(napi_env env, napi_callback_info call)
{
    napi_value arguments[2];
    char name[256] = "";
    double value = 0;
    napi_get_cb_info(env, call, &(size_t){ 2 }, arguments, NULL, NULL);
    napi_get_value_string_utf8(env, arguments[0], name, sizeof name, NULL);
    napi_get_value_double(env, arguments[1], &value);
    fg_counter(name, value);
    return NULL;
}

static napi_value frame(napi_env env, napi_callback_info call)
{
    fg_frame();
    return NULL;
}

NAPI_MODULE_INIT()
{
    const napi_property_descriptor functions[] = {
        { "begin", .method = begin },
        { "end", .method = end },
        { "counter", .method = counter },
        { "frame", .method = frame },
    };
    napi_define_properties(env, exports, sizeof functions / sizeof *functions, functions);
    return exports;
}
