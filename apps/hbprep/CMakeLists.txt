find_package(PkgConfig REQUIRED)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET GLOBAL libarchive)
find_package(ZLIB REQUIRED)
set_target_properties(ZLIB::ZLIB PROPERTIES IMPORTED_GLOBAL TRUE)

add_executable(hbprep main.c options.c sample_list.c settings.c source.c
  archives/cursor.c archives/listing.c archives/member_contents.c archives/members.c
  archives/random_access.c archives/reader.c archives/tar_reader.c archives/zip_reader.c
  files/sample_files.c files/sidecar_copies.c
  packs/arrays.c packs/dry_run.c packs/names.c packs/old_dataset.c packs/ownership.c
  packs/pack_file.c packs/pack_folder.c packs/packer.c packs/shards.c
  samples/attachments.c samples/contents.c samples/csv.c samples/field_words.c samples/filters.c
  samples/labels.c samples/mask_padding.c samples/masks.c samples/metadata_tables.c samples/pairing.c samples/pictures.c
  samples/shuffle.c samples/sidecars.c)
target_include_directories(hbprep PRIVATE .)
target_link_libraries(hbprep PRIVATE hbi_files batch folders hbi_npy printable
  PkgConfig::ARCHIVE PkgConfig::JANSSON ZLIB::ZLIB)
install(TARGETS hbprep)
