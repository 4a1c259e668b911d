set(common ${PROJECT_SOURCE_DIR}/apps/common)
set(samples ${PROJECT_SOURCE_DIR}/apps/hbprep/samples)
target_sources(_native PRIVATE samples.c ${common}/hidden_folders.c ${samples}/field_words.c)
target_include_directories(_native PRIVATE ${common} ${samples})
