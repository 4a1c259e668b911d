find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_package(ZLIB REQUIRED)

add_library(batch STATIC
  archive_classes.c archive_cursor.c archive_index.c archive_listing.c attachments.c csv.c
  further_pictures.c metadata_tables.c pairing.c
  batch.c clashes.c command_line.c
  companion_copies.c companions.c console.c contents.c destination.c file_ranges.c history.c
  inputs.c interruption.c item_table.c items.c job.c job_calls.c journal.c json_lines.c labels.c
  ledger.c leftovers.c list_file.c manifest.c naming.c output_folders.c pack_file.c pack_folder.c
  packer.c parallel.c parts.c record.c survey.c tuned_schedules.c walk.c work.c)
target_sources(batch PRIVATE
  checksum.c fingerprint.c idle_options.c in_place.c job_outputs.c journal_index.c
  manifest_reader.c old_dataset.c ownership.c pack_ownership.c recipe.c stem_claims.c)
target_include_directories(batch PUBLIC include)
target_link_libraries(batch PUBLIC hbimage
  PRIVATE allocation arguments atomic_file folders printable
    PkgConfig::JANSSON Threads::Threads ZLIB::ZLIB)
