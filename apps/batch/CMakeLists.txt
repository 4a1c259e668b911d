find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_package(ZLIB REQUIRED)

add_library(batch STATIC
  archive_classes.c archive_cursor.c archive_index.c archive_listing.c attachments.c batch.c
  checksum.c clashes.c options.c companion_copies.c companions.c console.c contents.c csv.c
  destination.c file_ranges.c fingerprint.c further_pictures.c history.c idle_options.c in_place.c
  inputs.c interruption.c item_table.c items.c job.c job_calls.c job_outputs.c journal.c
  journal_index.c json_lines.c labels.c ledger.c leftovers.c list_file.c manifest.c
  manifest_reader.c metadata_tables.c naming.c old_dataset.c other_formats.c output_folders.c ownership.c
  pack_file.c pack_folder.c pack_ownership.c packer.c pairing.c parallel.c parts.c recipe.c record.c
  stem_claims.c survey.c tables_above.c tuned_schedules.c walk.c work.c)
target_include_directories(batch PUBLIC include)
target_link_libraries(batch PUBLIC arguments hbimage
  PRIVATE allocation atomic_file folders printable
    PkgConfig::JANSSON Threads::Threads ZLIB::ZLIB)
