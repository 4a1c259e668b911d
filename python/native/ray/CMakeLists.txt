target_sources(_native PRIVATE samples.c)
