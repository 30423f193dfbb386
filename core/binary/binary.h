/* What an ELF, PE or PDB file says about how it was built. The readers work on any host, touch only
 * the parts of a file that they need, and leave unknown whatever it does not reveal. */
#ifndef CORE_BINARY_BINARY_H
#define CORE_BINARY_BINARY_H

#include "core/base/error.h"
#include "core/run/run.h"

#define BINARY_MAX_LIBRARIES 1000

enum binary_format {
    BINARY_OTHER,
    BINARY_ELF,
    BINARY_PE,
    BINARY_PDB,
    BINARY_FORMAT_COUNT,
};
extern const char *const binary_format_names[BINARY_FORMAT_COUNT];

struct binary {
    enum binary_format format;
    const char *architecture;

    /* Without the file's hash and the profile. For PE and PDB files, build_id is the GUID and the
     * age, spelt as symbol servers do. */
    struct build build;
    struct words libraries;

    bool has_code;         /* a separate debug file has none */
    bool has_debug_info;   /* DWARF, or a PDB */
    bool has_symbol_table; /* names of functions, even without lines */

    const char *pdb_guid; /* PE and PDB: as Windows prints it, without the braces */
    size_t pdb_age;
    const char *pdb_name; /* PE: the PDB that it asks for, without its folder */
    const char *image_id; /* PE: the time stamp and image size, under which servers keep it */
};

/* Fails on a file of another format, and on one whose headers are damaged. */
MUST_USE bool binary_read(struct arena *arena, struct bytes file, struct binary *binary,
                          struct error *err);

/* Fails unless it is a program or library. */
MUST_USE bool binary_check_program(const struct binary *binary, struct error *err);

/* Fails, with the reason, unless `symbols` describes exactly the code in `binary`. */
MUST_USE bool binary_check_symbols(const struct binary *binary, const struct binary *symbols,
                                   struct error *err);

#endif
