# A plugin takes from this library only what it calls.
file(GLOB_RECURSE shapes CONFIGURE_DEPENDS common/*.c)
add_library(schedule_shapes STATIC ${shapes})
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
