# The wheel: the extension, with the libraries, schedules and kernels in hbimage/lib beside it.

add_subdirectory(../pipelines pipelines)
add_subdirectory(../imageio imageio)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
add_library(_native MODULE native/call.c native/convolution.c native/device.c native/dlpack.c
  native/files.c native/module.c native/pipelines.c native/worker.c)
target_link_libraries(_native PRIVATE hbimage Python::Module Threads::Threads)
set_target_properties(_native PROPERTIES PREFIX "" SUFFIX .abi3.so INSTALL_RPATH "$ORIGIN/lib")

# A wheel holds no links, so each library is one file, named as the loader asks for it.
set_property(TARGET hbcore hbimage PROPERTY VERSION)
set_property(TARGET hbcore hbimage PROPERTY INSTALL_RPATH "$ORIGIN")

install(TARGETS _native LIBRARY DESTINATION hbimage COMPONENT python)
install(TARGETS hbcore hbimage LIBRARY DESTINATION hbimage/lib COMPONENT python NAMELINK_SKIP)
install(TARGETS ${HB_SCHEDULE_TARGETS}
  LIBRARY DESTINATION hbimage/lib/hbimage/schedules COMPONENT python)
install(DIRECTORY ${HB_KERNEL_DIR} DESTINATION hbimage/lib/hbimage COMPONENT python)
