/* GIF's LZW. Each code stands for a string of indices. It also defines the next free code, as the
 * string before it and its own first index.
 *
 * giflib's decoder cannot serve here, since it makes up pixels for a code that does not exist. */
#include "codecs/gif/gif.h"

#include <string.h>

enum { WIDEST_CODE = 12, NO_CODE = -1 };

static inline void clear_strings(hbi_lzw_position *at, int index_width) {
    at->code_width = index_width + 1;
    at->next_code = (1 << index_width) + 2;
    at->previous_code = NO_CODE;
}

/* giflib's blocks start with their sizes. */
static inline void enter_block(hbi_lzw_position *at, const GifByteType *block) {
    at->next = block ? block + 1 : NULL;
    at->end = block ? block + 1 + *block : NULL;
}

bool hbi_lzw_start(hbi_lzw *lzw, hbi_gif_file *file) {
    GifByteType *block = NULL;
    lzw->file = file;
    if (!hbi_gif_check(file, file->giflib.DGifGetCode(file->handle, &lzw->index_width, &block)))
        return false;
    if (lzw->index_width < 1 || lzw->index_width > 8)
        return hbc_fail(&file->cause, HBC_ERROR_DATA, "bad GIF: its data is corrupt");
    for (int i = 0; i < 1 << lzw->index_width; i++)
        lzw->strings[i] = (hbi_lzw_string){{i}, .length = 1, .first = i};
    enter_block(&lzw->at, block);
    clear_strings(&lzw->at, lzw->index_width);
    return true;
}

static const GifByteType *next_block(hbi_gif_file *file) {
    GifByteType *block = NULL;
    return hbi_gif_check(file, file->giflib.DGifGetCodeNext(file->handle, &block)) ? block : NULL;
}

static inline int next_code(hbi_lzw_position *at, hbi_gif_file *file) {
    while (at->bit_count < at->code_width) {
        if (at->next == at->end && at->next)
            enter_block(at, next_block(file));
        if (!at->next)
            return NO_CODE;
        at->bits |= (uint32_t)*at->next++ << at->bit_count;
        at->bit_count += 8;
    }
    int code = (int)(at->bits & ((1U << at->code_width) - 1));
    at->bits >>= at->code_width;
    at->bit_count -= at->code_width;
    return code;
}

/* `code` may be the very one that is being defined. */
static inline void define_string(hbi_lzw_string *strings, hbi_lzw_position *at, int code) {
    const hbi_lzw_string *before = &strings[at->previous_code];
    hbi_lzw_string *string = &strings[at->next_code++];
    size_t length = before->length, used = length % HBI_LZW_PIECE;
    *string = *before;
    string->last_piece[used] = strings[code].first;
    string->earlier = used == 0 ? at->previous_code : before->earlier;
    string->length = length + 1;
}

/* Returns its length, although it writes whole pieces. */
static inline size_t write_string(const hbi_lzw_string *strings, int code, uint8_t *to) {
    const hbi_lzw_string *string = &strings[code];
    size_t length = string->length;
    for (size_t place = (length - 1) / HBI_LZW_PIECE * HBI_LZW_PIECE; place > 0;
         place -= HBI_LZW_PIECE, string = &strings[string->earlier])
        memcpy(to + place, string->last_piece, HBI_LZW_PIECE);
    memcpy(to, string->last_piece, HBI_LZW_PIECE);
    return length;
}

/* Decodes until there are `wanted` indices. Returns the problem, if any. The position is a local
 * copy, so that it can stay in registers. */
static const char *decode(hbi_lzw *lzw, size_t wanted) {
    hbi_lzw_position at = lzw->at;
    const int clear_code = 1 << lzw->index_width, end_code = clear_code + 1;
    const char *problem = NULL;
    size_t count = lzw->count;
    while (count < wanted && !problem) {
        int code = next_code(&at, lzw->file);
        bool defines = at.previous_code != NO_CODE && at.next_code < HBI_LZW_CODES;
        if (code == clear_code) {
            clear_strings(&at, lzw->index_width);
        } else if (code == end_code || code == NO_CODE) {
            problem = "its data ends early";
        } else if (code >= at.next_code + defines) {
            problem = "its data is corrupt";
        } else {
            if (defines)
                define_string(lzw->strings, &at, code);
            count += write_string(lzw->strings, code, lzw->indices + count);
            at.previous_code = code;
            at.code_width += at.next_code >> at.code_width && at.code_width < WIDEST_CODE;
        }
    }
    lzw->at = at;
    lzw->count = count;
    return problem;
}

static void drop_given(hbi_lzw *lzw) {
    lzw->count -= lzw->given;
    memmove(lzw->indices, lzw->indices + lzw->given, lzw->count);
    lzw->given = 0;
}

const uint8_t *hbi_lzw_row(hbi_lzw *lzw, size_t width) {
    if (lzw->file->cause.status != HBC_OK)
        return NULL;
    drop_given(lzw);
    const char *problem = decode(lzw, width);
    if (problem) {
        hbc_fail(&lzw->file->cause, HBC_ERROR_DATA, "bad GIF: %s", problem);
        return NULL;
    }
    lzw->given = width;
    return lzw->indices;
}

/* Without an end code, the padding of the last byte may pass for a few more pixels. */
bool hbi_lzw_finish(hbi_lzw *lzw, bool *has_more_pixels) {
    enum { LEAST_SURPLUS = 3 };
    drop_given(lzw);
    *has_more_pixels = !decode(lzw, LEAST_SURPLUS);
    while (lzw->at.next)
        enter_block(&lzw->at, next_block(lzw->file));
    return lzw->file->cause.status == HBC_OK;
}
