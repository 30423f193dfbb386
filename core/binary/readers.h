/* Between binary.c and the readers of each format. */
#ifndef CORE_BINARY_READERS_H
#define CORE_BINARY_READERS_H

#include "core/binary/binary.h"
#include "core/binary/flags.h"
#include "core/binary/view.h"

#define ELF_MAGIC "\177ELF"
#define PE_MAGIC "MZ"
#define PDB_MAGIC "Microsoft C/C++ MSF 7.00\r\n\032DS"

struct dwarf {
    struct view info, abbrev, str, line_str, str_offsets;
};

/* A reader fills in what the headers state, and collects the rest for binary.c to weigh. */
struct evidence {
    struct arena *arena;
    struct binary *binary;
    struct flags flags;
    struct dwarf dwarf;
    struct view names, dynamic_names; /* of symbols, one after another */
};

MUST_USE bool elf_read(struct view file, struct evidence *evidence, struct error *err);
MUST_USE bool pe_read(struct view file, struct evidence *evidence, struct error *err);
MUST_USE bool pdb_read(struct view file, struct evidence *evidence, struct error *err);

/* Takes note of a section that means the same in ELF and PE. */
void evidence_add_section(struct evidence *evidence, const char *name, struct view contents);
void evidence_add_library(struct evidence *evidence, const char *name);

/* Sets the build id from the 16 bytes of a GUID. */
void pdb_set_identity(struct evidence *evidence, struct view guid, size_t age);

/* What Microsoft's linker left in the bytes before the PE header and in the POGO debug entry. */
void msvc_read(struct evidence *evidence, struct view stub, const char *linker_version,
               struct view pogo);

/* The distinct DW_AT_producer texts of the program's own compilation units. */
struct words dwarf_producers(struct arena *arena, const struct dwarf *dwarf);

#endif
