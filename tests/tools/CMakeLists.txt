add_executable(which_driver which_driver.c)
target_link_libraries(which_driver PRIVATE ${CMAKE_DL_LIBS})

hb_add_suite(emulate SOURCES test_emulate.c)
add_dependencies(test_emulate which_driver cuda_emulator hbc)
if(TARGET amx_sample)
  add_dependencies(test_emulate amx_emulator amx_sample)
endif()

hb_add_suite(core_only SOURCES test_core_only.c)
target_compile_definitions(test_core_only PRIVATE HB_CMAKE="${CMAKE_COMMAND}")

# A program that links a sanitized library would need the same flags.
if(NOT HB_SANITIZE)
  hb_add_suite(install SOURCES test_install.c LIBRARIES hbimage)
  find_program(HB_DPKG_SHLIBDEPS dpkg-shlibdeps)
  target_compile_definitions(test_install PRIVATE HB_CMAKE="${CMAKE_COMMAND}"
    HB_CPACK="${CMAKE_CPACK_COMMAND}" HAS_DPKG=$<BOOL:${HB_DPKG_SHLIBDEPS}>)
endif()

# A sanitized build has few of the kernels.
if(NOT HB_SANITIZE)
  hb_add_suite(no_compiler SOURCES test_no_compiler.c LIBRARIES hbimage)
  target_compile_definitions(test_no_compiler PRIVATE HAS_ALL_KERNELS=$<BOOL:${HB_ALL_KERNELS}>)
  add_dependencies(test_no_compiler hbdenoise hbfilter hbiir hbprep hbthumb)
endif()

hb_add_suite(tutorial SOURCES test_tutorial.c)
add_dependencies(test_tutorial test_emulate ${HB_SCHEDULE_TARGETS})

add_subdirectory(hardware_check)
