/* Calls a script's update once a frame. */
#include <daScript/daScript.h>

#include "adapters/framegate_daslang.h"

static bool play(const char *script)
{
    das::TextPrinter log;
    das::ModuleGroup modules;
    auto program = das::compileDaScript(script, das::make_smart<das::FsFileAccess>(), log, modules);
    for (const auto &error : program->errors)
        log << das::reportError(error.at, error.what, error.extra, error.fixme, error.cerr);
    das::Context context(program->getContextStackSize());
    if (program->failed() || !program->simulate(context, log))
        return false;

    fg_daslang_open(context,
                    [](const char *, const char *name) { return strcmp(name, "hidden") != 0; });
    for (int frame = 0; frame < 4; frame++) {
        context.restart();
        context.evalWithCatch(context.findFunction("update"), nullptr);
        FG_FRAME();
    }
    return true;
}

int main(int, char **argv)
{
    das::setDasRoot(argv[1]);
    NEED_ALL_DEFAULT_MODULES;
    das::Module::Initialize();
    bool played = play(argv[2]);
    das::Module::Shutdown();
    return !played;
}
