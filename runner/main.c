#include "runner/commands/commands.h"

#include "core/base/text.h"
#include "runner/client/archive.h"
#include "runner/doctor/built_in.h"
#include "runner/os/code.h"
#include "runner/os/process.h"
#include "runner/os/system.h"

#include <sodium.h>

/* In the order that help lists them. */
static const struct command *const commands[] = {
    &command_run,       &command_show,   &command_compare, &command_ab,       &command_ci,
    &command_calibrate, &command_builds, &command_profile, &command_identify, &command_symbols,
    &command_upload,    &command_check,  &command_accept,  &command_init,     &command_bisect,
    &command_backfill,  &command_report, &command_export,  &command_findings, &command_project,
    &command_token,     &command_doctor,
};

int main(int argc, char **argv)
{
    system_start();
    if (argc > 1 && text_equal(argv[1], BUILT_IN_WORD))
        return built_in_main(argc - 2, argv + 2);
    process_hide_tokens();
    code_set_debug_finder(archive_open_debug_file);
    if (sodium_init() < 0) {
        fputs("framegate: the system has no source of random numbers\n", stderr);
        return EXIT_TROUBLE;
    }
    return cli_main((struct command_list){ commands, COUNT(commands) }, argc, argv);
}
