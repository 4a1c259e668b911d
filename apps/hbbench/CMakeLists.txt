# The rules of timing and the tuner are a library, so that tests can drive them with scripted times.
add_library(hbbench_parts STATIC benchmark.c results.c
  tune/candidates.c tune/search.c tune/store.c tune/tune.c)
target_include_directories(hbbench_parts PUBLIC .)
target_link_libraries(hbbench_parts PUBLIC command_line folders hbcheck printable PkgConfig::JANSSON)

find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
hb_embed(${PROJECT_SOURCE_DIR}/check/reference/serial_loop.h peers/peak_loops.h report/page.css)
file(GLOB rooms CONFIGURE_DEPENDS peers/*.c photos/*.c report/*.c suites/*.c)
# It takes libhbimage's objects rather than the shared library; check/CMakeLists.txt says why.
add_executable(hbbench main.c ${rooms} $<TARGET_OBJECTS:hbimage>
  ${PROJECT_SOURCE_DIR}/apps/common/picture_arguments.c)
target_include_directories(hbbench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}
  ${PROJECT_SOURCE_DIR}/imageio ${PROJECT_SOURCE_DIR}/imageio/include)
target_link_libraries(hbbench PRIVATE hbbench_parts hbimage_dependencies markdown_text
  JPEG::JPEG PNG::PNG resolv ${CMAKE_DL_LIBS})
add_dependencies(hbbench hbprep hbthumb)
if(HB_BUILD_TESTS AND NOT HB_SANITIZE) # Only such a build has the package that `training` times.
  add_dependencies(hbbench _native)
endif()
install(TARGETS hbbench)
