# The folders that hold these files need codecs, which a bare GPU host lacks.
set(yardsticks apps/hbbench/reference)
set(borrowed apps/common/allocation.c apps/common/markdown_text.c apps/common/printable.c
  apps/hbbench/peak_memory.c apps/hbbench/process.c imageio/atomic_file.c
  ${yardsticks}/reference_biquad.c ${yardsticks}/reference_gaussian.c
  ${yardsticks}/reference_image.c)
set(borrowed_headers apps/common apps/hbbench ${yardsticks} imageio imageio/include pipelines)
list(TRANSFORM borrowed PREPEND ${PROJECT_SOURCE_DIR}/)
list(TRANSFORM borrowed_headers PREPEND ${PROJECT_SOURCE_DIR}/)

set(subjects attention.c biquad.c conv_layer.c convolve.c denoise.c gaussian.c matmul.c resize.c)

# cuBLAS is opened at run time: from beside NVRTC, or else wherever the loader finds it.
get_filename_component(toolkit_libraries "${HB_NVRTC}" DIRECTORY)
set(cublas ${toolkit_libraries}/libcublas.so)
if(NOT EXISTS ${cublas})
  set(cublas libcublas.so)
endif()
set_source_files_properties(cublas_peer.c PROPERTIES COMPILE_DEFINITIONS TOOLKIT_CUBLAS="${cublas}")

# The fast denoiser's rival. Its plugin stays out of the folder where schedules are looked for.
hb_embed(fast_dct.hb)
add_library(fast_dct_schedule MODULE fast_dct_schedule.c)
target_link_libraries(fast_dct_schedule PRIVATE schedule_shapes)
set_target_properties(fast_dct_schedule PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} BUILD_WITH_INSTALL_RPATH OFF)

# All but main(), for the tests too.
add_library(hardware_check_parts STATIC ${borrowed} ${subjects}
  arrays.c cublas_peer.c job.c json.c machine.c oracle.c pytorch.c results.c rounding.c
  statistics.c strips.c study.c table.c trial.c)
target_include_directories(hardware_check_parts PUBLIC . ${borrowed_headers}
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/hbcore)
target_link_libraries(hardware_check_parts PUBLIC hbi_pipelines Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(hardware_check_parts
  PUBLIC RESULTS_FOLDER="${PROJECT_SOURCE_DIR}/results"
  PRIVATE SCRIPT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
    FAST_DCT_PLUGIN="$<TARGET_FILE:fast_dct_schedule>"
    HB_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
add_dependencies(hardware_check_parts fast_dct_schedule)

add_executable(hardware_check main.c)
target_link_libraries(hardware_check PRIVATE hardware_check_parts)
