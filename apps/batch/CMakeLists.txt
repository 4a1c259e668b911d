find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)

add_library(batch STATIC batch.c dry_run.c file_sink.c idle_options.c job_calls.c jobs.c options.c
  pending_output.c prune.c
  inputs/exclusions.c inputs/item_table.c inputs/items.c inputs/list_file.c inputs/output_folders.c
  inputs/pipes.c inputs/sniff.c inputs/walk.c
  outputs/clashes.c outputs/coding.c outputs/destination.c outputs/json_lines.c outputs/naming.c
  outputs/pattern.c outputs/sides.c
  report/manifest.c report/report.c
  resume/fingerprint.c resume/history.c resume/in_place.c resume/journal.c resume/journal_index.c
  resume/namesakes.c resume/options_hash.c resume/origins.c resume/orphans.c resume/ownership.c
  resume/record.c resume/trails.c resume/tuned_schedules.c
  support/console.c support/file_ranges.c support/interruption.c support/parallel.c)
target_include_directories(batch PUBLIC .)
target_link_libraries(batch PUBLIC arguments hbimage
  PRIVATE allocation hbi_files folders printable
    PkgConfig::DEFLATE PkgConfig::JANSSON Threads::Threads)
