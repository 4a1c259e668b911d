hb_add_suite(hbfilter SOURCES test_hbfilter.c LIBRARIES app_harness)
hb_add_suite(hbfilter_kernels SOURCES test_kernels.c LIBRARIES app_harness hbi_npy)
add_dependencies(test_hbfilter hbfilter hbiir)
add_dependencies(test_hbfilter_kernels hbfilter)
