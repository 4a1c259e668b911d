/* A GPU thread loads and stores the widest aligned chunks that it can, and rearranges their bytes
 * with __byte_perm. */
#include "vector/tile.h"

enum { WORD = 4 };

static const Shape word_shape = {HBC_U32, 1};

/* Where one byte of a value is. */
typedef struct {
    Value *word; /* NULL if the byte is unused */
    int byte;
} Source;

Value *value_word(Machine *machine, Value *words, int index) {
    if (words->shape.lanes == 1)
        return words;
    return value_intern(machine,
                        (struct Value){.shape = {words->shape.type, 1},
                                       .text = formatted(machine->arena, "$0.%c", "xyzw"[index]),
                                       .count = 1,
                                       .operands = &words,
                                       .is_brief = true});
}

static Shape shape_of_chunk(int bytes) {
    return bytes < WORD ? (Shape){unsigned_type(bytes), 1} : (Shape){HBC_U32, bytes / WORD};
}

/* Where there are guards, alignment is only a hope, which is checked a word at a time. */
static int widest_chunk(const Access *access, int base) {
    int alignment = access_alignment(access, base);
    return access->bases.items[base]->count && alignment > WORD ? WORD : alignment;
}

static Cell *word_cell(Arena *arena, Table *words, Address address) {
    int64_t key[] = {address.base, floor_div(address.offset, WORD)};
    return table_cell(arena, words, key, sizeof key);
}

/* The chunk lies between bytes that the tile reads, and each of its words holds one. */
static bool is_worth_loading(Access *access, Table *wanted, Address start, int bytes) {
    const Base *base = access->bases.items[start.base];
    bool worth = start.offset >= base->low && start.offset + bytes <= base->high;
    for (int i = 0; worth && i < bytes; i += WORD)
        worth = word_cell(access->tiler->machine->arena, wanted,
                          (Address){start.base, start.offset + i})
                    ->number;
    return worth;
}

static Source load_element(Access *access, Table *wanted, Address address) {
    int size = hbc_type_size(access->buffer->type), bytes = widest_chunk(access, address.base);
    Address start = address;
    for (;; bytes /= 2) {
        start.offset = address.offset - floor_mod(address.offset, bytes);
        if (bytes == size || is_worth_loading(access, wanted, start, bytes))
            break;
    }
    int within = (int)(address.offset - start.offset);
    Value *chunk = access_load(access, start, shape_of_chunk(bytes));
    return (Source){value_word(access->tiler->machine, chunk, within / WORD), within % WORD};
}

/* The first byte of each element. */
static Source *load_elements(Access *access, int count) {
    Arena *arena = access->tiler->machine->arena;
    Table wanted = {0};
    for (int i = 0; i < count; i++)
        word_cell(arena, &wanted, access->addresses[i])->number = true;
    Source *sources = NEW_ARRAY(arena, Source, count);
    for (int i = 0; i < count; i++)
        if (access->addresses[i].base != UNUSED)
            sources[i] = load_element(access, &wanted, access->addresses[i]);
    return sources;
}

static Value *scalar_from(Machine *machine, Source source, hbc_type type) {
    Shape shape = {type, 1};
    if (!source.word)
        return value_zero(machine, shape);
    if (type == HBC_F32)
        return value_as(machine, source.word, type);
    return VALUE(machine, shape,
                 formatted(machine->arena, source.byte ? "$0 >> %d" : "$0", 8 * source.byte),
                 source.word);
}

Value **fetch_scalars(Access *access, int count) {
    Machine *machine = access->tiler->machine;
    Shape shape = {access->buffer->type, 1}, bits = {HBC_I64, 1};
    Value **values = NEW_ARRAY(machine->arena, Value *, count);
    const Source *sources = shape_bytes(shape) <= WORD ? load_elements(access, count) : NULL;
    for (int i = 0; i < count; i++) {
        if (sources)
            values[i] = scalar_from(machine, sources[i], shape.type);
        else if (access->addresses[i].base != UNUSED)
            values[i] =
                value_as(machine, access_load(access, access->addresses[i], bits), shape.type);
        else
            values[i] = value_zero(machine, shape);
    }
    return values;
}

static Value *value_as_word(Machine *machine, Value *scalar) {
    return scalar->shape.type == HBC_U32 ? scalar : VALUE(machine, word_shape, "$0", scalar);
}

/* One __byte_perm, if the bytes come from at most two words; else NULL. */
static Value *permuted(Machine *machine, const Source bytes[WORD]) {
    Value *words[2] = {0};
    int selector = 0;
    bool in_place = true;
    for (int i = 0; i < WORD; i++) {
        if (!bytes[i].word)
            continue;
        int which = words[0] && words[0] != bytes[i].word;
        if (words[which] && words[which] != bytes[i].word)
            return NULL;
        words[which] = bytes[i].word;
        selector |= (WORD * which + bytes[i].byte) << 4 * i;
        in_place &= !which && bytes[i].byte == i;
    }
    if (in_place)
        return words[0] ? value_as_word(machine, words[0]) : value_zero(machine, word_shape);
    return VALUE(machine, word_shape,
                 formatted(machine->arena, "__byte_perm($0, $1, 0x%04x)", selector), words[0],
                 words[words[1] != NULL]);
}

/* Brings two bytes into one word. Their neighbours come along, for a transposition to share. */
static void bring_together(Machine *machine, Source pair[2]) {
    if (!pair[0].word || !pair[1].word || pair[0].word == pair[1].word)
        return;
    int odd = pair[0].byte & pair[1].byte & 1;
    Source bytes[WORD];
    for (int i = 0; i < WORD; i++)
        bytes[i] = (Source){pair[i % 2].word, pair[i % 2].byte ^ (i / 2 != odd)};
    Value *both = permuted(machine, bytes);
    pair[0] = (Source){both, 2 * odd};
    pair[1] = (Source){both, 2 * odd + 1};
}

static Value *word_from(Machine *machine, const Source *elements, int size) {
    Source bytes[WORD];
    for (int i = 0; i < WORD; i++)
        bytes[i] = (Source){elements[i / size].word, elements[i / size].byte + i % size};
    Value *word = permuted(machine, bytes);
    if (word)
        return word;
    bring_together(machine, bytes);
    bring_together(machine, bytes + 2);
    return permuted(machine, bytes);
}

static Source *generate_sources(Tiler *tiler, Expr *e, Points points) {
    Machine *machine = tiler->machine;
    if (e->op == OP_ELEMENT) {
        Access access = access_at(tiler, e, points);
        return load_elements(&access, points.count);
    }
    bool in_pairs = e->op == OP_CAST && type_is_half(e->type);
    Value **values = generate(tiler, in_pairs ? e->operands[0] : e, points, 1);
    Source *sources = NEW_ARRAY(machine->arena, Source, points.count);
    for (int i = 0; i < points.count; i++) {
        if (points.items[i].unused)
            continue;
        if (in_pairs)
            sources[i] = (Source){value_half_pair(machine, e->type, values[i & ~1], values[i | 1]),
                                  i % 2 * 2};
        else
            sources[i].word =
                e->type == HBC_F32 ? value_as(machine, values[i], HBC_U32) : values[i];
    }
    return sources;
}

Value **generate_words(Tiler *tiler, Expr *e, Points points) {
    int size = hbc_type_size(e->type), per_word = WORD / size;
    const Source *sources = generate_sources(tiler, expr_unordered(e), points);
    Value **words = NEW_ARRAY(tiler->machine->arena, Value *, points.count / per_word);
    for (int i = 0; i < points.count / per_word; i++)
        words[i] = word_from(tiler->machine, sources + i * per_word, size);
    return words;
}

/* The bytes of the widest chunk that the elements from `first` on fill. */
static int chunk_from(const Access *access, int first, int count) {
    int size = hbc_type_size(access->buffer->type);
    Address start = access->addresses[first];
    for (int bytes = widest_chunk(access, start.base); bytes > size; bytes /= 2) {
        int last = first + bytes / size - 1;
        if (start.offset % bytes == 0 && last < count &&
            access->addresses[last].base == start.base &&
            access->addresses[last].offset == start.offset + bytes - size)
            return bytes;
    }
    return size;
}

static Value *chunk_of(Machine *machine, Value *const *words, int bytes) {
    static const char *const texts[] = {"$0", "make_uint2($0, $1)", "make_uint4($0, $1, $2, $3)"};
    if (bytes == WORD)
        return words[0];
    return value_of(machine, shape_of_chunk(bytes), texts[bytes / 8], (bytes + WORD - 1) / WORD,
                    words);
}

static void store_scalars(Access *access, Expr *value, Points points, Values *statements) {
    Value **values = generate(access->tiler, value, points, 1);
    for (int i = 0; i < points.count; i++) {
        Value *bits = value_as(access->tiler->machine, values[i], HBC_I64);
        Value *statement = access_store(access, access->addresses[i], bits);
        APPEND(access->tiler->machine->arena, *statements, statement);
    }
}

void store_in_words(Tiler *tiler, Store store, Points points, Values *statements) {
    Machine *machine = tiler->machine;
    Access access = access_at(tiler, store.target, points);
    int size = hbc_type_size(store.value->type);
    if (size > WORD) {
        store_scalars(&access, store.value, points, statements);
        return;
    }
    /* A chunk that is narrower than a word gets one to itself. */
    LIST(Point) padded = {0};
    for (int i = 0, bytes; i < points.count; i += bytes / size) {
        bytes = chunk_from(&access, i, points.count);
        for (int j = 0; j * size < bytes || j * size < WORD; j++)
            APPEND(machine->arena, padded,
                   j * size < bytes ? points.items[i + j] : (Point){.unused = true});
    }
    Value **words = generate_words(tiler, store.value, (Points){padded.items, padded.count});
    for (int i = 0, bytes; i < points.count; i += bytes / size) {
        bytes = chunk_from(&access, i, points.count);
        Value *statement =
            access_store(&access, access.addresses[i], chunk_of(machine, words, bytes));
        APPEND(machine->arena, *statements, statement);
        words += (bytes + WORD - 1) / WORD;
    }
}
