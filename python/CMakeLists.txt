# The Python package: its modules and the extension, with the apps in hbimage/bin beside them, and
# the libraries, schedules and kernels in hbimage/lib.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
add_subdirectory(native)
set_target_properties(_native PROPERTIES PREFIX "" SUFFIX .abi3.so INSTALL_RPATH "$ORIGIN/lib")

if(NOT SKBUILD) # The tests import the package from the build folder, where links lay it out.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/hbimage)
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS hbimage/*)
  list(FILTER modules EXCLUDE REGEX "/__pycache__$")
  foreach(part IN LISTS modules CMAKE_RUNTIME_OUTPUT_DIRECTORY CMAKE_LIBRARY_OUTPUT_DIRECTORY)
    cmake_path(GET part FILENAME name)
    file(CREATE_LINK ${part} ${package}/${name} SYMBOLIC)
  endforeach()
  return()
endif()

# A wheel holds no links, so each library is one file, named as the loader asks for it.
set_property(TARGET hbcore hbimage PROPERTY VERSION)
set_property(TARGET hbcore hbimage PROPERTY INSTALL_RPATH "$ORIGIN")

if(HB_MANYLINUX)
  add_subdirectory(wheel)
endif()

install(TARGETS _native LIBRARY DESTINATION hbimage COMPONENT python)
install(TARGETS hbcore hbimage LIBRARY DESTINATION hbimage/lib COMPONENT python NAMELINK_SKIP)
install(TARGETS ${HB_SCHEDULE_TARGETS}
  LIBRARY DESTINATION hbimage/lib/hbimage/schedules COMPONENT python)
install(DIRECTORY ${HB_KERNEL_DIR} DESTINATION hbimage/lib/hbimage COMPONENT python)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION hbimage COMPONENT python)

install(TARGETS ${HB_APPS} RUNTIME DESTINATION hbimage/bin COMPONENT python)
foreach(app IN LISTS HB_APPS)
  configure_file(wheel/launcher.sh.in launchers/${app} @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/launchers/${app}
    DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endforeach()
