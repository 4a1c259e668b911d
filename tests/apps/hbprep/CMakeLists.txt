add_library(hbprep_harness STATIC prep_harness.c)
target_link_libraries(hbprep_harness PUBLIC batch_harness hbi_npy)

foreach(topic dry_run further_pictures labels masks options outputs parts reruns resume shuffle
    sidecars sizes tars zips)
  hb_add_suite(hbprep_${topic} SOURCES test_${topic}.c LIBRARIES hbprep_harness)
  add_dependencies(test_hbprep_${topic} hbprep)
endforeach()
add_dependencies(test_hbprep_sidecars hbthumb)
