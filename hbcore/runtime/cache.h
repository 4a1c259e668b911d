/* Compiled kernels on disk, each named by a hash of all that went into it. */
#ifndef HBC_CACHE_H
#define HBC_CACHE_H

#include "schedule/schedule.h"

/* hash.c */
/* 32 hexadecimal digits. */
const char *hash_of_text(Unit *unit, const char *text);
/* Appends a hash of `name` and the file's contents, which the dynamic loader ignores. */
bool append_checksum(Unit *unit, const char *path, const char *name);
/* False too if there is no such file. */
bool checksum_matches(Unit *unit, const char *path, const char *name);

/* cache.c */
/* The name leaves out the compilers, since the user's machine may have none. */
const char *precompiled_name(const hbc_schedule *schedule);
/* These two give a handle from dlopen. The first gives NULL if the build made no such kernel. */
void *open_precompiled(const hbc_schedule *schedule);
/* Compiles the kernel unless the user's cache has a whole copy of it. */
void *open_cached(const hbc_schedule *schedule);

/* compile.c */
const char *compiler_name(void);
/* The file appears whole or not at all. */
void compile_kernel(const hbc_schedule *schedule, const char *path);
/* Gives a handle from dlopen, and leaves no file behind. */
void *compile_in_temporary_folder(const hbc_schedule *schedule);

#endif
