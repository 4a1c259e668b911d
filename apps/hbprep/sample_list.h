#ifndef HBPREP_SAMPLE_LIST_H
#define HBPREP_SAMPLE_LIST_H

#include "settings.h"

/* Prints the samples of the inputs, as they are, for --list-samples. */
bool list_samples(const prep_settings *settings, hbc_error *error);

#endif
