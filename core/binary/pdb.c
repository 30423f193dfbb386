/* A PDB's identity. The file is a set of streams cut into scattered blocks; a directory, scattered
 * itself, lists each stream's size and then each stream's blocks. */
#include "core/binary/readers.h"

#include <inttypes.h>

#define MIN_BLOCK_BYTES 512
#define MAX_BLOCK_BYTES 65536
#define DELETED_STREAM 0xffffffff

enum {
    STREAM_INFO = 1,
    STREAM_DBI = 3
};

struct pdb {
    struct view file;
    uint64_t block_bytes;
    struct view directory_blocks;
};

static struct view block(const struct pdb *pdb, uint64_t number)
{
    return view_part(pdb->file, number * pdb->block_bytes, number ? pdb->block_bytes : 0);
}

static uint64_t directory_word(const struct pdb *pdb, uint64_t index)
{
    uint64_t offset = 4 * index;
    uint64_t number = view_number(pdb->directory_blocks, offset / pdb->block_bytes * 4, 4);
    return view_number(block(pdb, number), offset % pdb->block_bytes, 4);
}

static uint64_t stream_size(const struct pdb *pdb, size_t stream)
{
    uint64_t size = stream < directory_word(pdb, 0) ? directory_word(pdb, 1 + stream) : 0;
    return size == DELETED_STREAM ? 0 : size;
}

/* A stream's header lies in its first block. */
static struct view stream_start(const struct pdb *pdb, size_t stream)
{
    uint64_t index = 1 + directory_word(pdb, 0);
    for (size_t i = 0; i < stream; i++)
        index += (stream_size(pdb, i) + pdb->block_bytes - 1) / pdb->block_bytes;
    return view_part(block(pdb, directory_word(pdb, index)), 0,
                     MIN(stream_size(pdb, stream), pdb->block_bytes));
}

void pdb_set_identity(struct evidence *evidence, struct view guid, size_t age)
{
    uint32_t first = (uint32_t)view_take(&guid, 4);
    unsigned second = (unsigned)view_take(&guid, 2);
    unsigned third = (unsigned)view_take(&guid, 2);
    guid.big_endian = true;
    unsigned fourth = (unsigned)view_take(&guid, 2);
    uint64_t last = view_take(&guid, 6);

    struct binary *binary = evidence->binary;
    binary->pdb_age = age;
    binary->pdb_guid = arena_printf(evidence->arena, "%08" PRIX32 "-%04X-%04X-%04X-%012" PRIX64,
                                    first, second, third, fourth, last);
    binary->build.build_id =
        arena_printf(evidence->arena, "%08" PRIX32 "%04X%04X%04X%012" PRIX64 "%X", first, second,
                     third, fourth, last, (unsigned)age);
}

bool pdb_read(struct view file, struct evidence *evidence, struct error *err)
{
    struct pdb pdb = { .file = file, .block_bytes = view_number(file, 32, 4) };
    if (pdb.block_bytes < MIN_BLOCK_BYTES || pdb.block_bytes > MAX_BLOCK_BYTES)
        return fail(err, ERR_INPUT, "the PDB's header is damaged");
    if (!view_holds(file, 0, view_number(file, 40, 4) * pdb.block_bytes))
        return fail(err, ERR_INPUT, "the PDB is cut short");
    pdb.directory_blocks = block(&pdb, view_number(file, 52, 4));

    struct view info = stream_start(&pdb, STREAM_INFO);
    struct view guid = view_part(info, 12, 16);
    if (guid.size == 0)
        return fail(err, ERR_INPUT, "the PDB is damaged: it has no information stream");

    /* Tools that add source indexing raise the information stream's age. The one that a program
     * asks for stays in the DBI stream. */
    uint64_t linked_age = view_number(stream_start(&pdb, STREAM_DBI), 8, 4);
    pdb_set_identity(evidence, guid, linked_age ? linked_age : view_number(info, 8, 4));
    evidence->binary->has_debug_info = true;
    return true;
}
