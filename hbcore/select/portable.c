/* What the vector unit of nearly every processor does in an instruction or two, but a C compiler
 * does not find by itself. vector/portable.c has their C, which is the same text everywhere. */
#include "select/rules.h"

static Instruction instructions[] = {
    {"portable.dot", "dot_pairs", LANES_DOT, HBC_I32, 2, {HBC_I16, HBC_I16}, false, 2},
    {"portable.pack", "pack_signed", LANES_PACK, HBC_I16, 1, {HBC_I32}, false},
    {"portable.pack_unsigned", "pack_unsigned", LANES_PACK, HBC_U8, 1, {HBC_I16}, false},
};

static const Rule rules[] = {
    {.name = "portable-dot",
     .from = "dot(?k, ?a, ?b)",
     .to = "portable.dot(?k, interleave(?k, ?a), interleave(?k, ?b))",
     .is_portable = true},
    {.name = "portable-saturate-i32-to-i16",
     .from = "i16(min(max(?a:i32, -32768), 32767))",
     .to = "portable.pack(?a)",
     .is_portable = true},
    {.name = "portable-saturate-i16-to-u8",
     .from = "u8(min(max(?a:i16, 0), 255))",
     .to = "portable.pack_unsigned(?a)",
     .is_portable = true},
    {.name = "portable-saturate-i32-to-u8",
     .from = "u8(min(max(?a:i32, 0), 255))",
     .to = "portable.pack_unsigned(portable.pack(?a))",
     .is_portable = true},
};

const Family portable_family = {"portable", rules, HBC_COUNT(rules), instructions,
                                HBC_COUNT(instructions)};
