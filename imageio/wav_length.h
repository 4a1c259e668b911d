/* Where a WAV's samples really end. */
#ifndef IMAGEIO_WAV_LENGTH_H
#define IMAGEIO_WAV_LENGTH_H

#include "signal_file.h"
#include "wav_chunks.h"

/* Given the layout's frame_size, fills in its data_size and tail_start. Notes junk and a header
 * that is wrong, and fails if the file is cut far short. */
bool hbi_wav_measure(const hbi_signal_file *file, hbi_wav_layout *layout);

#endif
