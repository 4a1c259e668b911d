/* Gives the runner samples for inputs: the members of archives, and pictures with their sidecars.
 */
#ifndef HBPREP_SOURCE_H
#define HBPREP_SOURCE_H

#include "runner.h"

extern const batch_source sample_source;

#endif
