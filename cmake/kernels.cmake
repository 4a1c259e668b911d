# Compiles the built-in kernels into the folder where libhbcore looks for them. They pass through
# the kernel cache, so a kernel is compiled again only when its emitted text has changed.
add_executable(precompile ${PROJECT_SOURCE_DIR}/pipelines/precompile.c)
target_link_libraries(precompile PRIVATE hbi_pipelines)
set_target_properties(precompile PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} BUILD_WITH_INSTALL_RPATH OFF)

# Kernels are named by a hash of the compiler, so those of earlier builds are cleared out first.
add_custom_command(OUTPUT kernels.cleared
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${HB_KERNEL_DIR}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${HB_KERNEL_DIR}
  COMMAND ${CMAKE_COMMAND} -E touch kernels.cleared
  DEPENDS precompile hbcore ${HB_SCHEDULE_TARGETS} COMMENT "Clearing out old kernels" VERBATIM)
add_custom_target(kernel_folder DEPENDS kernels.cleared)

# Adds a target that runs `precompile` with the other arguments.
function(hb_add_kernels target)
  add_custom_command(OUTPUT ${target}.compiled
    COMMAND ${CMAKE_COMMAND} -E env --unset=HB_PTX_ONLY --unset=HB_SCHEDULE_PATH
      HB_CC=${CMAKE_C_COMPILER} XDG_CACHE_HOME=${HB_KERNEL_CACHE}
      $<TARGET_FILE:precompile> ${HB_KERNEL_DIR} ${ARGN}
    COMMAND ${CMAKE_COMMAND} -E touch ${target}.compiled
    DEPENDS kernels.cleared COMMENT "Making the kernels" USES_TERMINAL VERBATIM)
  add_custom_target(${target} DEPENDS ${target}.compiled)
  add_dependencies(${target} kernel_folder)
endfunction()

# The full set, which a package has.
set(schedules avx512 avx2 portable)
if(HB_ALL_KERNELS OR NOT SKBUILD)
  list(PREPEND schedules amx)
  if(HB_NVRTC)
    list(PREPEND schedules tensorcore cuda)
  endif()
endif()
if(HB_ALL_KERNELS)
  hb_add_kernels(kernels all ${schedules})
elseif(HB_MANYLINUX) # Its users may have no compiler, and `auto` chooses among these three.
  hb_add_kernels(kernels all avx512 avx2 portable)
elseif(HB_SANITIZE) # The suites compile the few others that they use.
  hb_add_kernels(kernels basic avx512 avx2 portable)
else()
  hb_add_kernels(kernels usual ${schedules})
endif()
set_target_properties(kernels PROPERTIES EXCLUDE_FROM_ALL OFF)
install(DIRECTORY ${HB_KERNEL_DIR} DESTINATION ${CMAKE_INSTALL_LIBDIR}/hbimage)

# tools/run builds the target APP_kernels, which has what that app runs on ordinary files on this
# machine. The app compiles any other kernel when it first needs it.
hb_add_kernels(hbthumb_kernels here auto "resize channels=1,3" "alpha_resize channels=4"
  fold_across fold_down "fold_colour channels=3")
hb_add_kernels(hbprep_kernels here auto "resize channels=3" "exact_across channels=3" exact_down
  fold_across fold_down "fold_colour channels=3"
  jpeg_idct jpeg_colour "jpeg_colour across=1 down=1")
hb_add_kernels(hbiir_kernels here auto "gaussian channels=3 factor=1,4" biquad)
hb_add_kernels(hbdenoise_kernels here auto "denoise channels=3" "denoise_coarse channels=3"
  noise_patches)
hb_add_kernels(hbfilter_kernels here auto "convolve channels=3")
add_custom_target(hbc_kernels)
add_custom_target(hbbench_kernels)
add_dependencies(hbbench_kernels kernels) # It times every schedule, and never the C compiler.

# The everyday suites need no more than these, for the tests that take the C compiler away.
if(HB_BUILD_TESTS)
  hb_add_kernels(test_kernels here auto "convolve channels=1,3")
  hb_add_kernels(portable_test_kernels here portable "convolve channels=1,3")
  add_dependencies(test_kernels portable_test_kernels)
  set_target_properties(test_kernels PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()
