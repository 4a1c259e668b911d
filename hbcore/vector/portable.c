/* The C of the instructions in select/portable.c. SSE2 has each of them. Elsewhere they are spelt
 * in a way that compilers make good code of, such as NEON's widening products. */
#include "vector/value.h"

#include <string.h>

static const char macros[] =
    "#define EVERY_OTHER(v, i) \\\n"
    "    __builtin_convertvector(__builtin_shufflevector(v, v, i, i + 2, i + 4, i + 6), i32x4)\n"
    "#define LIMITED(v, is_within, limit) ((v & (is_within)) | (limit & ~(is_within)))\n"
    "#define CLAMP(v, low, high) (v = LIMITED(v, v > low, low), v = LIMITED(v, v < high, high))\n";

static const struct {
    const char *mnemonic, *on_sse2, *elsewhere;
} definitions[] = {
    {"dot_pairs", "pmaddwd",
     "    return EVERY_OTHER(a, 0) * EVERY_OTHER(b, 0) + EVERY_OTHER(a, 1) * EVERY_OTHER(b, 1);\n"},
    {"pack_signed", "packssdw",
     "    CLAMP(a, -32768, 32767), CLAMP(b, -32768, 32767);\n"
     "    return __builtin_shufflevector((i16x8)a, (i16x8)b, 0, 2, 4, 6, 8, 10, 12, 14);\n"},
    {"pack_unsigned", "packuswb",
     "    CLAMP(a, 0, 255), CLAMP(b, 0, 255);\n"
     "    return __builtin_shufflevector((u8x16)a, (u8x16)b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, "
     "20,\n"
     "                                   22, 24, 26, 28, 30);\n"},
};

bool define_portable(Machine *machine, Instruction *instruction, const char *name, const char *type,
                     Shape operand) {
    size_t i = 0;
    while (strcmp(definitions[i].mnemonic, instruction->mnemonic) != 0)
        if (++i == HBC_COUNT(definitions))
            return false;
    const char *given = shape_name(machine, operand);
    if (machine_lacks(machine, "portable macros"))
        machine_define(machine, "%s", macros);
    machine_define(machine,
                   "static inline %s %s(%s a, %s b) {\n#ifdef __SSE2__\n"
                   "    __asm__(\"%s %%1, %%0\" : \"+x\"(a) : \"x\"(b));\n    return (%s)a;\n"
                   "#else\n%s#endif\n}\n",
                   type, name, given, given, definitions[i].on_sse2, type,
                   definitions[i].elsewhere);
    return true;
}
