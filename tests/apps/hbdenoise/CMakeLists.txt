hb_add_suite(hbdenoise SOURCES test_hbdenoise.c LIBRARIES app_harness)
add_dependencies(test_hbdenoise hbdenoise)

hb_add_suite(hbdenoise_photos SOURCES test_photos.c LIBRARIES app_harness)
add_dependencies(test_hbdenoise_photos hbdenoise)
