add_library(batch_harness STATIC batch_harness.c)
target_include_directories(batch_harness PUBLIC . ../hbthumb)
target_link_libraries(batch_harness PUBLIC app_harness PkgConfig::JANSSON)

foreach(topic in_place manifest options ownership released resume safety stopping)
  hb_add_suite(batch_${topic} SOURCES test_${topic}.c LIBRARIES batch_harness)
  add_dependencies(test_batch_${topic} hbthumb hbprep hbiir hbdenoise hbfilter)
endforeach()

# A real disk can be filled only where a process may have mounts of its own.
execute_process(COMMAND unshare --map-root-user --mount mount -t tmpfs none ${CMAKE_CURRENT_BINARY_DIR}
  RESULT_VARIABLE mount_failure ERROR_QUIET)
target_compile_definitions(test_batch_stopping PRIVATE CAN_MOUNT=$<STREQUAL:${mount_failure},0>)

# Only the runner and the pipelines' C, whose kernels the threads share, are compiled again. That
# spares a third build of the kernels. ThreadSanitizer cannot go with the other sanitizers.
if(NOT HB_SANITIZE)
  function(hb_compile_with_tsan target)
    foreach(part IN LISTS ARGN)
      get_target_property(folder ${part} SOURCE_DIR)
      get_target_property(sources ${part} SOURCES)
      list(TRANSFORM sources PREPEND ${folder}/)
      target_sources(${target} PRIVATE ${sources})
      target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:${part},INCLUDE_DIRECTORIES>)
    endforeach()
    target_compile_options(${target} PRIVATE -fsanitize=thread -O1 -g1)
    # Or clang-tidy would check each source twice.
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endfunction()

  add_library(runner_tsan OBJECT)
  hb_compile_with_tsan(runner_tsan batch hbi_pipelines)
  target_link_libraries(runner_tsan PUBLIC batch hbimage_dependencies)

  hb_add_suite(batch_threads SOURCES test_threads.c LIBRARIES batch_harness)
  foreach(app hbthumb hbprep)
    add_executable(${app}_tsan $<TARGET_OBJECTS:hbimage>)
    hb_compile_with_tsan(${app}_tsan ${app})
    get_target_property(libraries ${app} LINK_LIBRARIES)
    target_link_libraries(${app}_tsan PRIVATE runner_tsan ${libraries})
    target_link_options(${app}_tsan PRIVATE -fsanitize=thread)
    string(TOUPPER ${app}_tsan macro)
    target_compile_definitions(test_batch_threads PRIVATE ${macro}="$<TARGET_FILE:${app}_tsan>")
    add_dependencies(test_batch_threads ${app} ${app}_tsan)
  endforeach()
  set_tests_properties(batch_threads PROPERTIES LABELS threads)
endif()
