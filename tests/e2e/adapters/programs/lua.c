/* Runs a script. spend(ms) moves the probe's clock on, so every time is exact. */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include "adapters/framegate_lua.h"

static int64_t now_ms;

static int64_t read_clock(void)
{
    return now_ms;
}

static int spend(lua_State *state)
{
    now_ms += luaL_checkinteger(state, 1);
    return 0;
}

static bool is_wanted(const char *source, const char *name)
{
    (void)source;
    return !name || strcmp(name, "helper") != 0;
}

int main(int argc, char **argv)
{
    fg_start(&(fg_options){ .clock = read_clock, .ticks_per_second = 1000 });
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    lua_register(state, "spend", spend);
    fg_lua_open(state, is_wanted);

    if (argc != 2 || luaL_loadfile(state, argv[1]) != LUA_OK)
        return 1;
    if (lua_pcall(state, 0, 0, 0) != LUA_OK)
        puts(lua_tostring(state, -1));
    fg_lua_returned(state);
    now_ms += 1000;
    FG_FRAME();
    lua_close(state);
    return 0;
}
