/* What every command shares. A command declares its options, parses, works and prints:
 *
 *     static bool greet(struct cli *cli, struct error *err)
 *     {
 *         size_t times = 1;
 *         const struct cli_option options[] = {
 *             { "times", "N", "How often (default: 1)", .count = &times, .min = 1, .max = 9 },
 *         };
 *         cli_options(cli, options, COUNT(options));
 *         if (!cli_parse(cli, err))
 *             return false;
 *         ...
 *     }
 *
 * Returning false prints the error, as text or as JSON, and exits with 2.
 */
#ifndef RUNNER_CLI_CLI_H
#define RUNNER_CLI_CLI_H

#include "core/base/error.h"
#include "runner/console/console.h"

enum exit_code {
    EXIT_PASSED = 0,
    EXIT_REGRESSED = 1,
    EXIT_TROUBLE = 2,
    EXIT_UNDECIDED = 3,
};

/* An option that is not given leaves its destination as it was. */
struct cli_option {
    const char *name;        /* without the dashes */
    const char *placeholder; /* for the value, in help; NULL for a flag */
    const char *help;

    /* Exactly one destination. */
    bool *flag;
    const char **text;
    struct words *list; /* the option may be repeated */
    size_t *count;      /* from `min` to `max` */
    double *number;     /* above `min`, up to `max` */
    int *choice;        /* an index into `choices` */
    bool *chosen;       /* one for each of `choices`; the option may be repeated */

    const char *const *choices; /* `max` of them; NULL entries cannot be chosen */
    double min, max;
    bool automatic; /* a count may be "auto", which gives SIZE_MAX */
    bool required;
};

struct cli;

struct command_list {
    const struct command *const *items;
    size_t count;
};

struct command {
    const char *name;    /* one within another has both words: "token create" */
    const char *summary; /* one line, for the list of commands */
    const char *usage;   /* what follows `framegate NAME` */
    const char *details; /* paragraphs for --help, already wrapped; may be NULL */

    const char *operand; /* what the words that are not options stand for; NULL if none are taken */
    size_t operand_count; /* how many there must be */
    bool takes_more;      /* operands than that */
    bool takes_command;   /* the first operand begins a command line, which may be of any length */

    bool (*run)(struct cli *cli, struct error *err);
    struct command_list within; /* in place of `run`: the next word chooses one of these */
};

struct cli {
    struct arena *arena; /* lasts as long as the command */
    const struct command *command;
    struct words arguments; /* after the command's name */

    struct cli_option *options;
    size_t option_count;

    struct words operands; /* followed by NULL */
    bool json, strict;
    const char *markdown_path, *junit_path, *html_path;
    json_t *excerpts; /* of runs, for html_path; NULL until there is one */
    bool helped;      /* cli_parse printed the help, and there is nothing more to do */

    enum exit_code exit_code;
};

/* The word that chooses it. */
const char *command_word(const struct command *command);

/* Finds the command, runs it and reports its failure. Returns the exit code. */
int cli_main(struct command_list commands, int argc, char **argv);

/* Copies the options. Help lists them in the order they were added, then --json and --help, which
 * every command has. */
void cli_options(struct cli *cli, const struct cli_option *options, size_t count);

/* False on a mistake, and after --help. */
MUST_USE bool cli_parse(struct cli *cli, struct error *err);

#endif
