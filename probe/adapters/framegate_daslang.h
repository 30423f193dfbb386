/* Makes a block of every daslang function, through panics too. For C++, with daslang 0.6; include
 * it after daScript.h.
 *
 *     program->simulate(context, log);
 *     fg_daslang_open(context);
 *
 *     context.evalWithCatch(update, nullptr);
 *     fg_daslang_returned(context);    // a panic may have left blocks open
 *
 * A block is named after its function, without the signature. The time of C++ functions, of those
 * that daslang inlines, and of those that the filter refuses stays with their caller. So does that
 * of calls between functions that were compiled ahead of time or by the JIT.
 */
#ifndef FRAMEGATE_DASLANG_H
#define FRAMEGATE_DASLANG_H

#include "framegate.h"

#include <vector>

/* Whether to time a function. It is asked once for each. `file` is empty if it is not known. */
typedef bool fg_daslang_filter(const char *file, const char *name);

/* The rest may change, up to fg_daslang_open. */

struct fg_daslang_call_ {
    const das::Context *context;
    uintptr_t position; /* on the machine's stack, where callees lie lower */
    size_t depth;
};

inline std::vector<fg_daslang_call_> &fg_daslang_calls_()
{
    static thread_local std::vector<fg_daslang_call_> calls;
    return calls;
}

/* Ends the context's calls at or below a position. A panic jumps past their ends. */
inline void fg_daslang_end_(const das::Context &context, uintptr_t position)
{
    std::vector<fg_daslang_call_> &calls = fg_daslang_calls_();
    for (; !calls.empty() && calls.back().context == &context && calls.back().position <= position;
         calls.pop_back())
        fg_unwind(calls.back().depth);
}

/* Takes the place of a function's body. A debug agent would do, but its calls share one lock. */
struct fg_daslang_node_ : das::SimNode {
    das::SimNode *body;
    const fg_name *name;

    fg_daslang_node_(das::SimNode *timed, const fg_name *as)
        : das::SimNode(timed->debugInfo), body(timed), name(as)
    {
    }

    template <class Result>
    Result run(das::Context &context, Result (das::SimNode::*evaluate)(das::Context &))
    {
        char here;
        uintptr_t position = reinterpret_cast<uintptr_t>(&here);
        fg_daslang_end_(context, position);
        fg_daslang_calls_().push_back({ &context, position, fg_push(name) });
        Result result = (body->*evaluate)(context);
        fg_daslang_end_(context, position);
        return result;
    }

    das::SimNode *visit(das::SimVisitor &visitor) override
    {
        body = body->visit(visitor);
        return this;
    }

    DAS_EVAL_ABI vec4f eval(das::Context &context) override
    {
        return run(context, &das::SimNode::eval);
    }

#define EVAL_NODE(Kind, Result)                                                                    \
    Result eval##Kind(das::Context &context) override                                              \
    {                                                                                              \
        return run(context, &das::SimNode::eval##Kind);                                            \
    }
    DAS_EVAL_NODE
#undef EVAL_NODE
};

/* Generics' instances and lambdas end in a hash, which changes with the script's text. */
inline das::string fg_daslang_plain_(das::string name)
{
    size_t kept = name.find_last_not_of("0123456789") + 1;
    if (kept > 1 && kept < name.size() && name[kept - 1] == '`')
        name.resize(kept - 1);
    return name;
}

/* Once for a simulated program; contexts cloned from it share its functions. It does nothing unless
 * the probe is recording. */
inline void fg_daslang_open(das::Context &context, fg_daslang_filter *filter = nullptr)
{
    for (int i = 0; i < context.getTotalFunctions(); i++) {
        das::SimFunction *function = context.getFunction(i);
        if (!function->code || function->builtin)
            continue;
        const das::LineInfo &at = function->code->debugInfo;
        const char *file = at.fileInfo ? at.fileInfo->name.c_str() : "";
        const fg_name *name = nullptr;
        if ((!filter || filter(file, function->name)) &&
            fg_intern_at(&name, fg_daslang_plain_(function->name).c_str(), file,
                         static_cast<int>(at.line)))
            function->code = context.code->makeNode<fg_daslang_node_>(function->code, name);
    }
}

/* After the outermost call into the script. */
inline void fg_daslang_returned(const das::Context &context)
{
    fg_daslang_end_(context, UINTPTR_MAX);
}

#endif
