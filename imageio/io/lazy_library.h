/* Loads a large library only when a file needs it, so that other runs neither wait for it nor need
 * it installed. A caller lists the functions that it uses once:
 *
 *     #define GIF_FUNCTIONS(X) X(DGifOpen) X(DGifCloseFile)
 *     typedef struct { GIF_FUNCTIONS(HBI_FUNCTION_POINTER) } gif_functions;
 *     static const char *const names[] = {GIF_FUNCTIONS(HBI_FUNCTION_NAME) NULL};
 *     static const hbi_library giflib = {"libgif.so.7", "libgif7", names};
 */
#ifndef IMAGEIO_LAZY_LIBRARY_H
#define IMAGEIO_LAZY_LIBRARY_H

#include "hbimage.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define HBI_FUNCTION_POINTER(name) __typeof__(name) *name;
#define HBI_FUNCTION_NAME(name) #name,

typedef struct {
    const char *file;         /* its soname */
    const char *package;      /* as Debian and Ubuntu name it */
    const char *const *names; /* NULL follows the last */
} hbi_library;

/* Fills in the struct of `functions`. The library stays loaded, so only the first call is slow.
 * `need` opens the message of a failure: "reading GIF". */
bool hbi_load_library(const hbi_library *library, void *functions, const char *need,
                      hbc_error *error);

#endif
