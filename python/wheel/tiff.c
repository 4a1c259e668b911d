/* Debian builds libtiff with JBIG, whose library is under the GPL, and with LERC, which needs the
 * C++ library. The wheel's copy has these functions in place of those two rare codecs. */
#include <stdio.h>
#include <tiffio.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap sets the names
int __wrap_TIFFInitJBIG(TIFF *file, int scheme);
int __wrap_TIFFInitLERC(TIFF *file, int scheme);
extern FILE *__real_stderr;

static int refuse(TIFF *file, const char *codec) {
    TIFFErrorExtR(file, NULL, "the wheel of hbimage has no %s compression", codec);
    return 0;
}

int __wrap_TIFFInitJBIG(TIFF *file, int scheme) {
    (void)scheme;
    return refuse(file, "JBIG");
}

int __wrap_TIFFInitLERC(TIFF *file, int scheme) {
    (void)scheme;
    return refuse(file, "LERC");
}

/* libtiff.a was compiled for programs, and so reaches this variable in a way that a shared library
 * cannot, unless the variable is its own. */
FILE *__wrap_stderr;

__attribute__((constructor)) static void find_standard_error(void) {
    __wrap_stderr = __real_stderr;
}
// NOLINTEND(bugprone-reserved-identifier)
