/* Makes a block of every daslang function, through panics too. For C++, with daslang 0.6; include
 * it after daScript.h.
 *
 *     program->simulate(context, log);
 *     fg_daslang_open(context);
 *
 * A block is named after its function, without the signature. The time of C++ functions, of those
 * that daslang inlines, and of those that the filter refuses stays with their caller. So does that
 * of calls between functions that were compiled ahead of time or by the JIT.
 */
#ifndef FRAMEGATE_DASLANG_H
#define FRAMEGATE_DASLANG_H

#include "framegate.h"

#include <csetjmp>

/* Whether to time a function. It is asked once for each. `file` is empty if it is not known. */
typedef bool fg_daslang_filter(const char *file, const char *name);

/* The rest may change, up to fg_daslang_open. */

struct fg_daslang_block_ {
    size_t depth;

    ~fg_daslang_block_()
    {
        fg_unwind(depth);
    }
};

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
        const fg_daslang_block_ block = { fg_push(name) };
#if DAS_ENABLE_EXCEPTIONS
        return (body->*evaluate)(context);
#else
        /* A panic is a longjmp, which runs no destructor, so it stops here on its way. */
        jmp_buf here, *const outer = context.throwBuf;
        if (setjmp(here)) {
            fg_unwind(block.depth);
            context.throwBuf = outer;
            context.rethrow();
        }
        context.throwBuf = outer ? &here : nullptr;
        Result result = (body->*evaluate)(context);
        context.throwBuf = outer;
        return result;
#endif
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

/* An instance of a generic function is named "`name`HASH". */
inline das::string fg_daslang_plain_(das::string name)
{
    size_t kept = name.find_last_not_of("0123456789") + 1;
    if (kept > 1 && kept < name.size() && name[kept - 1] == '`')
        name.resize(kept - 1);
    return name.substr(name[0] == '`');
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

#endif
