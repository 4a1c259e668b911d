# cuBLAS is opened at run time: from beside NVRTC, or else wherever the loader finds it.
get_filename_component(toolkit_libraries "${HB_NVRTC}" DIRECTORY)
set(cublas ${toolkit_libraries}/libcublas.so)
if(NOT EXISTS ${cublas})
  set(cublas libcublas.so)
endif()

# The fast DCT's plugin stays out of the folder where schedules are looked for.
hb_embed(peers/fast_dct.hb)
add_library(fast_dct_schedule MODULE peers/fast_dct_schedule.c)
target_link_libraries(fast_dct_schedule PRIVATE schedule_shapes)
set_target_properties(fast_dct_schedule PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} BUILD_WITH_INSTALL_RPATH OFF)

# This is all but main(), for the tests too.
add_library(hardware_check_parts STATIC contender.c host.c measure.c results.c table.c
  peers/cublas.c peers/fast_dct.c peers/pytorch.c)
target_include_directories(hardware_check_parts PUBLIC .
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/hbcore)
target_link_libraries(hardware_check_parts PUBLIC command_line hbcheck markdown_text
  ${CMAKE_DL_LIBS})
target_compile_definitions(hardware_check_parts
  PUBLIC RESULTS_FOLDER="${PROJECT_SOURCE_DIR}/results"
  PRIVATE TOOLKIT_CUBLAS="${cublas}" FAST_DCT_PLUGIN="$<TARGET_FILE:fast_dct_schedule>"
    PYTORCH_PEER="${CMAKE_CURRENT_SOURCE_DIR}/peers/pytorch_peer.py")
add_dependencies(hardware_check_parts fast_dct_schedule)

add_executable(hardware_check main.c)
target_link_libraries(hardware_check PRIVATE hardware_check_parts)
