# A plugin takes from this only what it calls.
add_library(schedule_shapes STATIC
  common/biquad_on_cpu.c common/biquad_on_gpu.c common/convolve_on_cpu.c common/convolve_on_gpu.c
  common/denoise_on_cpu.c common/denoise_on_gpu.c common/fine_resize_on_cpu.c
  common/gaussian_on_cpu.c common/gaussian_on_gpu.c common/gpu_tiles.c common/products.c
  common/products_on_cpu.c common/products_on_gpu.c common/resize_in_strips.c common/shorthand.c)
target_include_directories(schedule_shapes PUBLIC common)
target_link_libraries(schedule_shapes PUBLIC hbcore)

foreach(name portable avx2 avx512 amx cuda tensorcore blas)
  add_library(schedule_${name} MODULE ${name}/${name}.c)
  target_link_libraries(schedule_${name} PRIVATE schedule_shapes)
  set_target_properties(schedule_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${HB_SCHEDULE_DIR}
    INSTALL_RPATH "$ORIGIN/../..")
  install(TARGETS schedule_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/hbimage/schedules)
  list(APPEND targets schedule_${name})
endforeach()
set(HB_SCHEDULE_TARGETS ${targets} PARENT_SCOPE)
