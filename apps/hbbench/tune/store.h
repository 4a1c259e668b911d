/* Writes this machine's tuning file. libhbcore reads it. */
#ifndef HBBENCH_TUNE_STORE_H
#define HBBENCH_TUNE_STORE_H

#include "hbcore_tuning.h"

/* As hbc_tuning_read, and fails unless the file may be replaced. Makes its folder. */
bool read_tuning_to_change(hbc_tuning *tuning, hbc_error *error);
/* Replaces the line of the choice's kernel, and keeps the others. A choice with no schedule only
 * removes it. */
bool store_choice(const hbc_choice *choice, hbc_error *error);
/* As a line of the file, less its end. Release it with free(). */
char *choice_text(const hbc_choice *choice);

#endif
