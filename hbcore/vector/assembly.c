/* Wraps each chosen instruction in a C function. Assembly compiles far faster than the header of
 * intrinsics, and needs no include path under NVRTC. */
#include "vector/value.h"

static void define_x86(Machine *machine, Instruction *instruction, const char *name,
                       const char *type, Value *const *operands) {
    const char *a = shape_name(machine, operands[0]->shape);
    if (instruction->form == LANES_WIDEN) {
        machine_define(machine,
                       "static inline %s %s(%s a) {\n    %s r;\n"
                       "    __asm__(\"%s %%1, %%0\" : \"=v\"(r) : \"vm\"(a));\n    return r;\n}\n",
                       type, name, a, type, instruction->mnemonic);
        return;
    }
    const char *b = shape_name(machine, operands[1]->shape);
    if (instruction->accumulates)
        machine_define(machine, "static inline %s %s(%s r, %s a, %s b) {\n", type, name, type, a,
                       b);
    else
        machine_define(machine, "static inline %s %s(%s a, %s b) {\n    %s r;\n", type, name, a, b,
                       type);
    machine_define(
        machine,
        "    __asm__(\"%s %%2, %%1, %%0\" : \"%cv\"(r) : \"v\"(a), \"v\"(b));\n    return r;\n}\n",
        instruction->mnemonic, instruction->accumulates ? '+' : '=');
}

static void define_in_thread(Machine *machine, Instruction *instruction, const char *name) {
    machine_define(machine,
                   "INLINE i32 %s(i32 r, u32 a, u32 b) {\n"
                   "    asm(\"%s %%0, %%1, %%2, %%0;\" : \"+r\"(r) : \"r\"(a), \"r\"(b));\n"
                   "    return r;\n}\n",
                   name, instruction->mnemonic);
}

/* Volatile, so that it is never moved to where only some threads of the warp come by. */
static void define_in_warp(Machine *machine, Instruction *instruction, const char *name,
                           const char *type) {
    char kind = instruction->result == HBC_F32 ? 'f' : 'r';
    machine_define(machine,
                   "INLINE %s %s(%s r, u32 a0, u32 a1, u32 a2, u32 a3, u32 b0, u32 b1) {\n"
                   "    asm volatile(\"%s {%%0, %%1, %%2, %%3}, {%%4, %%5, %%6, %%7}, {%%8, %%9}, "
                   "{%%0, %%1, %%2, %%3};\"\n"
                   "        : \"+%c\"(r.x), \"+%c\"(r.y), \"+%c\"(r.z), \"+%c\"(r.w)\n"
                   "        : \"r\"(a0), \"r\"(a1), \"r\"(a2), \"r\"(a3), \"r\"(b0), \"r\"(b1));\n"
                   "    return r;\n}\n",
                   type, name, type, instruction->mnemonic, kind, kind, kind, kind);
}

static const char *function_name(Arena *arena, Instruction *instruction, const char *type) {
    if (instruction->form == LANES_WARP)
        return formatted(arena, "mma_%s_%s", hbc_type_name(instruction->operands[0]),
                         hbc_type_name(instruction->operands[1]));
    char *name = (char *)formatted(arena, "%s_%s", instruction->mnemonic, type);
    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter == '.' ? '_' : *letter);
    return name;
}

const char *instruction_function(Machine *machine, Instruction *instruction, Shape result,
                                 Value *const *operands) {
    const char *type = shape_name(machine, result),
               *name = function_name(machine->arena, instruction, type);
    if (!machine_lacks(machine, name))
        return name;
    if (instruction->form == LANES_WARP)
        define_in_warp(machine, instruction, name, type);
    else if (machine->target.is_gpu)
        define_in_thread(machine, instruction, name);
    else if (!define_portable(machine, instruction, name, type, operands[0]->shape))
        define_x86(machine, instruction, name, type, operands);
    return name;
}

/* gcc builds such a constant again at each use, from a scalar register, in three instructions. What
 * it cannot see through, it keeps in a register or on the stack. */
Value *value_hidden(Machine *machine, Value *value) {
    Shape shape = value->shape;
    if (!(machine->target.features & HBC_CPU_AVX2) || hbc_type_size(shape.type) > 2 ||
        shape_bytes(shape) < BLOCK || value->pinned || value->free.count > 0)
        return value;
    const char *type = shape_name(machine, shape),
               *name = formatted(machine->arena, "hidden_%s", type);
    if (machine_lacks(machine, name))
        machine_define(machine,
                       "static inline %s %s(%s a) {\n"
                       "    __asm__(\"\" : \"+v\"(a));\n    return a;\n}\n",
                       type, name, type);
    return VALUE(machine, shape, formatted(machine->arena, "%s($0)", name), value);
}

static void define_fused(Machine *machine, const char *name, Shape shape) {
    int bytes = shape_bytes(shape);
    machine_define(machine,
                   "#if __has_builtin(__builtin_elementwise_fma)\n"
                   "#define %s __builtin_elementwise_fma\n"
                   "#else\n"
                   "#define %s(a, b, c) __builtin_ia32_vfmaddp%c%s\n"
                   "#endif\n",
                   name, name, shape.type == HBC_F32 ? 's' : 'd',
                   bytes == 64   ? "512_mask(a, b, c, -1, 4)"
                   : bytes == 32 ? "256(a, b, c)"
                                 : "(a, b, c)");
}

/* Builtins, so that the C compiler can choose the form that suits its registers. */
const char *fused_text(Machine *machine, Shape shape, const char *a, const char *b, const char *c) {
    Arena *arena = machine->arena;
    const char *suffix = shape.type == HBC_F32 ? "f" : "";
    if (machine->target.is_gpu)
        return formatted(arena, "__fma%s_rn(%s, %s, %s)", suffix, a, b, c);
    if (!(machine->target.features & HBC_CPU_AVX2))
        return NULL;
    if (shape.lanes == 1)
        return formatted(arena, "__builtin_fma%s(%s, %s, %s)", suffix, a, b, c);
    if (shape_bytes(shape) < BLOCK)
        return NULL;
    const char *name = formatted(arena, "fma_%s", shape_name(machine, shape));
    if (machine_lacks(machine, name))
        define_fused(machine, name, shape);
    return formatted(arena, "%s((%s), (%s), (%s))", name, a, b, c);
}
