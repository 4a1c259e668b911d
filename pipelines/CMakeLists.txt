# The text of each pipeline goes into the library as an array named after its file: resize_text.
file(GLOB_RECURSE texts CONFIGURE_DEPENDS *.hb)
set(arrays "")
foreach(text IN LISTS texts)
  cmake_path(GET text STEM name)
  hb_embed(${text})
  string(APPEND arrays "static const char ${name}_text[] = {\n#include \"${name}.hb.inc\"\n0};\n")
endforeach()
file(CONFIGURE OUTPUT pipeline_texts.h CONTENT "${arrays}")

add_library(hbi_pipelines OBJECT context.c descriptors.c pictures.c worker.c
  biquad/balance.c biquad/butterworth.c biquad/chain.c biquad/iir.c biquad/precision.c
  biquad/section.c
  convolve/convolver.c convolve/presets.c convolve/taps.c
  denoise/bleed.c denoise/brightness.c denoise/denoise.c denoise/evidence.c
  denoise/noise_meter.c denoise/noise_model.c denoise/patches.c denoise/tables.c
  fold/fold.c fold/frequencies.c fold/plan.c fold/weights.c
  gaussian/gaussian.c normalise/normalise.c
  reconstruct/reconstruct.c reconstruct/tables.c
  resize/band.c resize/exact.c resize/exact_band.c resize/filter.c resize/fine.c resize/integer.c
  resize/resizer.c
  tuning/choice.c tuning/tuning_file.c)
target_include_directories(hbi_pipelines PUBLIC include PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hbi_pipelines PUBLIC hbcore m Threads::Threads)
if(NOT HB_SANITIZE) # lets the C compiler vectorise the building of weights, and a few scans
  set_source_files_properties(reconstruct/reconstruct.c
    denoise/noise_meter.c denoise/patches.c fold/weights.c
    resize/band.c resize/exact_band.c resize/filter.c resize/integer.c
    PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
endif()

# The library opens these at run time, so building one app alone must build them too.
add_dependencies(hbi_pipelines ${HB_SCHEDULE_TARGETS})

include(${PROJECT_SOURCE_DIR}/cmake/kernels.cmake)
