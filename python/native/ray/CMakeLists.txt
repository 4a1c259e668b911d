set(samples ${PROJECT_SOURCE_DIR}/apps/hbprep/samples)
target_sources(_native PRIVATE samples.c ${samples}/field_words.c)
target_include_directories(_native PRIVATE ${samples})
