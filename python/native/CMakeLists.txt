add_library(_native MODULE batches.c call.c convolution.c device.c dlpack.c files.c
  load_settings.c loading.c module.c pipelines.c thumbnails.c worker.c)
target_include_directories(_native PRIVATE .)
target_link_libraries(_native PRIVATE hbimage Python::Module Threads::Threads)
add_subdirectory(ray)
