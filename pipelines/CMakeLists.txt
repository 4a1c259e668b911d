# The text of a pipeline goes into the library as a list of bytes.
set(texts biquad/biquad.hb convolve/convolve.hb denoise/denoise.hb gaussian/gaussian.hb
  layers/attention.hb layers/conv_layer.hb matmul/matmul.hb
  normalise/normalise.hb resize/alpha_resize.hb
  resize/exact_across.hb resize/exact_alpha.hb resize/exact_down.hb
  resize/fine_across.hb resize/fine_down.hb resize/resize.hb)
foreach(text IN LISTS texts)
  cmake_path(GET text STEM name)
  file(READ ${text} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  file(CONFIGURE OUTPUT ${name}.hb.inc CONTENT "${bytes}\n")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${texts})

add_library(hbi_pipelines OBJECT context.c filterer.c
  biquad/balance.c biquad/butterworth.c biquad/chain.c biquad/iir.c biquad/precision.c
  biquad/section.c
  convolve/convolver.c convolve/payback.c convolve/presets.c convolve/taps.c
  denoise/bleed.c denoise/denoise.c denoise/noise_meter.c
  gaussian/gaussian.c normalise/normalise.c
  resize/band.c resize/exact_band.c resize/exact_resizer.c resize/filter.c resize/fine_resizer.c
  resize/plan.c resize/resizer.c resize/srgb.c)
target_include_directories(hbi_pipelines PUBLIC include PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hbi_pipelines PUBLIC hbcore m Threads::Threads)
if(NOT HB_SANITIZE) # lets the C compiler vectorise the building of weights
  set_source_files_properties(resize/band.c resize/exact_band.c resize/filter.c PROPERTIES
    COMPILE_OPTIONS "-O3;-fno-trapping-math")
endif()

add_executable(precompile precompile.c)
target_link_libraries(precompile PRIVATE hbi_pipelines)
set_target_properties(precompile PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} BUILD_WITH_INSTALL_RPATH OFF)

# Kernels are named by hash, so those of earlier builds are cleared out first.
add_custom_command(OUTPUT kernels.cleared
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${HB_KERNEL_DIR}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${HB_KERNEL_DIR}
  COMMAND ${CMAKE_COMMAND} -E touch kernels.cleared
  DEPENDS hbcore ${texts} ${HB_SCHEDULE_TARGETS} VERBATIM)
foreach(schedule IN LISTS HB_PRECOMPILED_TARGETS)
  if(HB_ALL_KERNELS)
    set(groups rare usual filters basic)
  elseif(schedule MATCHES "portable|avx") # those that `auto` chooses among
    set(groups usual filters basic)
    if(HB_SANITIZE) # the suites compile the few others that they use
      set(groups basic)
    elseif(schedule MATCHES portable AND NOT HB_CORE_ONLY) # for `auto` with no compiler
      list(PREPEND groups rare)
    endif()
  elseif(HB_SANITIZE)
    continue()
  elseif(HB_BUILD_TESTS AND NOT schedule MATCHES amx) # a suite disassembles them
    set(groups filters basic)
  else()
    set(groups basic)
  endif()
  foreach(group IN LISTS groups)
    add_custom_command(OUTPUT ${schedule}.${group}.compiled
      COMMAND ${CMAKE_COMMAND} -E env --unset=HB_PTX_ONLY HB_CC=${CMAKE_C_COMPILER}
        $<TARGET_FILE:precompile> $<TARGET_FILE:${schedule}> ${HB_KERNEL_DIR} ${group}
      COMMAND ${CMAKE_COMMAND} -E touch ${schedule}.${group}.compiled
      DEPENDS kernels.cleared precompile
      COMMENT "Compiling the ${group} kernels of ${schedule}" VERBATIM)
    list(APPEND stamps ${schedule}.${group}.compiled)
  endforeach()
endforeach()
add_custom_target(kernels ALL DEPENDS ${stamps})

install(DIRECTORY ${HB_KERNEL_DIR} DESTINATION ${CMAKE_INSTALL_LIBDIR}/hbimage)
