foreach(topic accelerators faults inputs options outputs)
  hb_add_suite(hbthumb_${topic} SOURCES test_${topic}.c LIBRARIES app_harness)
  add_dependencies(test_hbthumb_${topic} hbthumb)
endforeach()

foreach(topic library sets)
  hb_add_suite(hbthumb_${topic} SOURCES test_${topic}.c LIBRARIES batch_harness)
  add_dependencies(test_hbthumb_${topic} hbthumb)
endforeach()

target_include_directories(test_hbthumb_accelerators PRIVATE ${PROJECT_SOURCE_DIR}/tests/tools)
add_dependencies(test_hbthumb_accelerators hbc)

add_library(hbthumb_illegal_schedule MODULE illegal_schedule.c)
target_link_libraries(hbthumb_illegal_schedule PRIVATE hbcore)
set_target_properties(hbthumb_illegal_schedule PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(test_hbthumb_options PRIVATE
  ILLEGAL_SCHEDULE="$<TARGET_FILE:hbthumb_illegal_schedule>")
add_dependencies(test_hbthumb_options hbthumb_illegal_schedule)

add_executable(failing_hbthumb failing_kernel.c ${PROJECT_SOURCE_DIR}/apps/hbthumb/main.c
  ${PROJECT_SOURCE_DIR}/apps/hbthumb/sets.c)
target_link_libraries(failing_hbthumb PRIVATE batch ${CMAKE_DL_LIBS})
target_compile_definitions(test_hbthumb_faults PRIVATE
  FAILING_HBTHUMB="$<TARGET_FILE:failing_hbthumb>")
add_dependencies(test_hbthumb_faults failing_hbthumb)
