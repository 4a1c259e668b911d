/* Compiled kernels on disk. cache.c explains how they are named. */
#ifndef HBC_CACHE_H
#define HBC_CACHE_H

#include "schedule/schedule.h"

/* hash.c */
/* Gives 32 hexadecimal digits. */
const char *hash_of_text(Arena *arena, const char *text);
/* Appends a hash of `name` and the file's contents, which the dynamic loader ignores. */
bool append_checksum(Arena *arena, const char *path, const char *name);
/* This is false too if there is no such file. */
bool checksum_matches(Arena *arena, const char *path, const char *name);

/* cache.c */
/* Gives a handle from dlopen to the kernel that the build made, or else to the one in the cache.
 * It is compiled if neither exists. */
void *open_kernel(const hbc_schedule *schedule);
/* Puts the kernel into `folder`, under the name by which open_kernel seeks the build's kernels. */
void precompile_kernel(const hbc_schedule *schedule, const char *folder);

/* compile.c */
const char *compiler_name(void);
/* Describes all that decides a kernel's machine code, apart from its text. */
const char *toolchain_identity(Arena *arena, Target target);
/* `source` is the emitted text. The file appears whole or not at all. */
void compile_kernel(const hbc_schedule *schedule, const char *source, const char *path);
/* Gives a handle from dlopen, and leaves no file behind. */
void *compile_in_temporary_folder(const hbc_schedule *schedule, const char *source);

#endif
