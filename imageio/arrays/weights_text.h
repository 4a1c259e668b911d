/* Kernels as rows of numbers. docs/filters.md has the rules. */
#ifndef IMAGEIO_WEIGHTS_TEXT_H
#define IMAGEIO_WEIGHTS_TEXT_H

#include "hbimage.h"

/* Writes over the text. Each error names a line. The caller checks the kernel's shape. */
bool hbi_parse_weights(char *text, hbi_weights *kernel, hbc_error *error);

/* What spreadsheets and data frames write around a kernel's numbers. The text must be tidy, as in
 * weights_text.c. What is taken out becomes spaces, so that lines keep their numbers. */

/* Takes out Excel's first line, such as "sep=;". Returns that separator, or 0 if there is none. */
char hbi_take_separator_line(char *text);

/* Takes out the lines of words above the numbers. Returns whether there were any. */
bool hbi_take_titles(char *text);

/* Refuses a first row or column that may only number the others. Decimal commas must be points by
 * now, and semicolons the ends of rows. */
bool hbi_check_not_numbered(const char *text, bool had_titles, hbc_error *error);

#endif
