find_package(PkgConfig REQUIRED)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET GLOBAL libarchive)
find_package(ZLIB REQUIRED)
set_target_properties(ZLIB::ZLIB PROPERTIES IMPORTED_GLOBAL TRUE)

add_executable(hbprep arrays.c buckets.c main.c options.c settings.c shards.c tar_reader.c
  tar_stream.c)
target_link_libraries(hbprep PRIVATE allocation batch npy PkgConfig::ARCHIVE ZLIB::ZLIB)
install(TARGETS hbprep)
