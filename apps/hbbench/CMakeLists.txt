add_subdirectory(reference)
add_subdirectory(report)

# The timing rules, which the tests drive with a scripted clock.
add_library(contest STATIC contest.c peak_memory.c results.c)
target_include_directories(contest PUBLIC .)
target_link_libraries(contest PUBLIC hbcore PkgConfig::JANSSON PRIVATE allocation atomic_file m)
target_compile_definitions(contest PRIVATE
  HB_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")

# The search and its checks, which the tests drive without the command.
add_library(tuner STATIC tune/search.c tune/store.c tune/trial.c tune/tune.c tune/workloads.c)
target_link_libraries(tuner PUBLIC allocation arguments contest hbimage
  PRIVATE atomic_file float_trial folders reference m)

add_library(ceilings STATIC ceilings.c native_loop.c process.c scratch.c)
target_include_directories(ceilings PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ceilings PUBLIC contest PRIVATE allocation reference m ${CMAKE_DL_LIBS})

add_library(float_trial STATIC float_trial.c)
target_link_libraries(float_trial PUBLIC contest PRIVATE allocation ceilings hbimage m)

hb_embed(reference/serial_loop.h)
hb_embed(reference/peak_loops.h)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
set(suites biquad blur chain compile convolve crop decode denoise layer matmul resize scaling sparse
  thumbnail)
list(TRANSFORM suites APPEND _suite.c)
add_executable(hbbench ${suites} album.c bare_decoders.c crop_inputs.c entrants.c excerpts.c
  ladders.c main.c noisy_photos.c peer.c photos.c thumbnailers.c)
target_link_libraries(hbbench PRIVATE allocation arguments ceilings contest float_trial folders hbimage
  reference report tuner JPEG::JPEG PNG::PNG m resolv ${CMAKE_DL_LIBS})
add_dependencies(hbbench hbprep hbthumb)
install(TARGETS hbbench)
