/* The rules that hold on every target. rules.h gives their syntax. */
#include "select/rules.h"

#include <string.h>

/* Integer arithmetic wraps, so these are exact. For f32 they would change the rounding. */
static const Rule algebra[] = {
    {.name = "commute-product", .from = "mul(?a, ?b)", .to = "mul(?b, ?a)", .when = "integer(?a)"},
    {.name = "split-sum",
     .from = "sum(?r, add(?a, ?b))",
     .to = "add(sum(?r, ?a), sum(?r, ?b))",
     .when = "integer(?a)"},
    {.name = "factor-out",
     .from = "sum(?r, mul(?a, ?c))",
     .to = "mul(sum(?r, ?a), ?c)",
     .when = "integer(?a), invariant(?r, ?c)"},
    {.name = "sum-lanes-first",
     .from = "sum(?k, sum(?r, ?a))",
     .to = "sum(?r, sum(?k, ?a))",
     .when = "integer(?a), axis(?k), serial(?r)"},
    {.name = "order-clamp",
     .from = "max(min(?a, ?h), ?l)",
     .to = "min(max(?a, ?l), ?h)",
     .when = "integer(?a), ordered(?l, ?h)"},
};

static const Rule precision[] = {
    {.name = "widen-u8-in-steps", .from = "i32(?a:u8)", .to = "i32(i16(?a))"},
    {.name = "widen-i8-in-steps", .from = "i32(?a:i8)", .to = "i32(i16(?a))"},
    /* w = 256 high + low, in two signed bytes. */
    {.name = "split-digits",
     .from = "mul(i32(?a:u8), i32(?w:i16))",
     .to = "add(mul(mul(i32(?a), i32(i8(shr(add(?w, 128), 8)))), 256), mul(i32(?a), i32(i8(?w))))",
     .when = "within(?w, -32768, 32639), exceeds(?w, -128, 127)"},
    /* The same for three bytes, of which the upper two are an i16. */
    {.name = "split-low-digit",
     .from = "mul(i32(?a:u8), ?w:i32)",
     .to = "add(mul(mul(i32(?a), i32(i16(shr(add(?w, 128), 8)))), 256), mul(i32(?a), i32(i8(?w))))",
     .when = "within(?w, -8388608, 8355711), exceeds(?w, -32768, 65535)"},
    /* Narrowing a byte that was widened would go on for ever. */
    {.name = "single-digit",
     .from = "mul(i32(?a:u8), i32(?w:i16))",
     .to = "mul(i32(?a), i32(i8(?w)))",
     .when = "within(?w, -128, 127), unwidened(?w)"},
};

static const Rule recognition[] = {
    {.name = "dot-product",
     .from = "sum(?k, mul(i32(?a), i32(?b)))",
     .to = "dot(?k, ?a, ?b)",
     .when = "axis(?k), narrow(?a), narrow(?b)"},
    {.name = "float-dot-product",
     .from = "sum(?k, mul(f32(?a), f32(?b)))",
     .to = "dot(?k, ?a, ?b)",
     .when = "axis(?k), half(?a), half(?b)",
     .inexact = true},
    {.name = "commute-dot", .from = "dot(?k, ?a, ?b)", .to = "dot(?k, ?b, ?a)"},
    /* Any i16 is 256 high + low, in a signed and an unsigned byte. With commute-dot this splits
     * both operands, for the units that multiply bytes of either sign. */
    {.name = "split-bytes",
     .from = "dot(?k, ?a:i16, ?b)",
     .to = "add(mul(dot(?k, i8(shr(?a, 8)), ?b), 256), dot(?k, u8(?a), ?b))",
     .when = "whole_words(?k), unwidened(?a), exceeds(?a, -128, 127)"},
    {.name = "single-byte",
     .from = "dot(?k, ?a:i16, ?b)",
     .to = "dot(?k, i8(?a), ?b)",
     .when = "whole_words(?k), unwidened(?a), within(?a, -128, 127)"},
};

static const Rule layout[] = {
    {.name = "already-packed",
     .from = "interleave(?k, ?a)",
     .to = "?a",
     .when = "contiguous(interleave(?k, ?a))"},
    {.name = "already-in-words",
     .from = "in_words(?k, ?a)",
     .to = "?a",
     .when = "contiguous(in_words(?k, ?a))"},
    {.name = "pack-before-widening",
     .from = "interleave(?k, i16(?a))",
     .to = "i16(interleave(?k, ?a))"},
    {.name = "pack-in-producer",
     .from = "interleave(?k, ?a)",
     .to = "ahead(interleave(?k, ?a))",
     .when = "staged(?a), packable(interleave(?k, ?a))"},
    {.name = "words-in-producer",
     .from = "in_words(?k, ?a)",
     .to = "ahead(in_words(?k, ?a))",
     .when = "staged(?a), packable(in_words(?k, ?a))"},
    {.name = "digit-in-producer", .from = "i8(?a)", .to = "ahead(i8(?a))", .when = "staged(?a)"},
    {.name = "low-byte-in-producer",
     .from = "u8(?a:i16)",
     .to = "ahead(u8(?a))",
     .when = "staged(?a)"},
    {.name = "digits-in-producer", .from = "i16(?a)", .to = "ahead(i16(?a))", .when = "staged(?a)"},
    {.name = "bf16-in-producer",
     .from = "bf16(?a:f32)",
     .to = "ahead(bf16(?a))",
     .when = "staged(?a)"},
    {.name = "f16-in-producer",
     .from = "f16(?a:f32)",
     .to = "ahead(f16(?a))",
     .when = "staged(?a)"},
};

const Family *const families[] = {
    &(const Family){"algebra", algebra, HBC_COUNT(algebra)},
    &(const Family){"precision", precision, HBC_COUNT(precision)},
    &(const Family){"recognition", recognition, HBC_COUNT(recognition)},
    &(const Family){"layout", layout, HBC_COUNT(layout)},
    &portable_family,
    &x86_family,
    &amx_family,
    &ptx_family,
};
const size_t family_count = HBC_COUNT(families);

static bool takes(Instruction *instruction, Expr *const *operands, int count,
                  const hbc_type *result) {
    bool fits = instruction->operand_count == count && (!result || *result == instruction->result);
    for (int i = 0; fits && i < count; i++)
        fits = instruction->operands[i] == operands[i]->type;
    return fits;
}

Instruction *instruction_for(const char *name, Expr *const *operands, int count,
                             const hbc_type *result) {
    for (size_t i = 0; i < family_count; i++)
        for (size_t j = 0; j < families[i]->instruction_count; j++) {
            Instruction *row = &families[i]->instructions[j];
            if (!strcmp(row->name, name) && (!operands || takes(row, operands, count, result)))
                return row;
        }
    return NULL;
}
