set(sources
  base/error.c base/table.c base/text.c base/unit.c
  ir/algorithm.c ir/bounds.c ir/expr.c ir/index.c ir/known.c ir/print.c ir/range.c ir/rewrite.c
  ir/scalar.c ir/variable.c
  language/bindings.c language/declaration.c language/expression.c language/names.c language/scan.c
  language/tokens.c language/typing.c
  schedule/accelerators.c schedule/apply.c schedule/loops.c schedule/placement.c schedule/plain.c
  schedule/precision.c schedule/prefetch.c schedule/record.c schedule/scans.c schedule/stages.c
  products/factors.c products/find.c products/fusion.c products/handles.c products/match.c
  products/stages.c
  specialise/digits.c specialise/factoring.c specialise/looped_code.c specialise/multiply_free.c
  specialise/network.c specialise/network_code.c specialise/network_costs.c specialise/plans.c
  specialise/recognise.c specialise/sharing.c specialise/spanning_tree.c specialise/specialise.c
  specialise/weights.c
  lower/blas.c lower/edges.c lower/flatten.c lower/fold.c lower/loops.c lower/pad.c lower/passes.c
  lower/program.c lower/tile.c lower/toeplitz.c
  select/amx.c select/conditions.c select/egraph.c select/extract.c select/matrix.c
  select/pattern.c select/producers.c select/ptx.c select/rules.c select/saturate.c select/select.c
  select/x86.c
  vector/amx.c vector/arithmetic.c vector/assembly.c vector/fetch.c vector/generate.c
  vector/halves.c vector/instructions.c vector/memory.c vector/points.c vector/shuffle.c
  vector/store.c vector/transpose.c vector/value.c vector/warp.c vector/words.c
  emit/amx.c emit/cpu.c emit/gpu.c emit/prelude.c emit/statements.c emit/sums.c emit/writer.c
  device/device.c device/driver.c device/nvrtc.c device/queue.c device/run.c device/staging.c
  runtime/arguments.c runtime/blas.c runtime/cache.c runtime/compile.c runtime/cpu.c runtime/entry.c
  runtime/hash.c runtime/interpret.c runtime/kernel.c runtime/pipeline.c runtime/plugin.c
  runtime/tuned.c runtime/tuning_file.c runtime/workspace.c)

# Cached kernels are named by this, so that a changed compiler never finds an old one.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
set(identity ${CMAKE_CURRENT_BINARY_DIR}/compiler_identity.h)
set(kernel_flags ${HB_SANITIZE_FLAGS})
if(HB_SANITIZE)
  # Instrumented kernels take far longer to compile than to run. ASan finds a wild pointer anyway.
  list(APPEND kernel_flags -O0 -fno-sanitize=null,pointer-overflow
    --param=asan-instrumentation-with-call-threshold=0)
endif()
add_custom_command(OUTPUT ${identity}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${identity} "-DFILES=${sources};${headers}"
    "-DKERNEL_FLAGS=${kernel_flags}" -DPROCESSOR=${CMAKE_SYSTEM_PROCESSOR}
    -P ${PROJECT_SOURCE_DIR}/cmake/compiler_identity.cmake
  DEPENDS ${sources} ${headers} ${PROJECT_SOURCE_DIR}/cmake/compiler_identity.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)

if(HB_NVRTC)
  set(nvrtc ${HB_NVRTC})
else()
  set(nvrtc libnvrtc.so) # in case it is installed later
endif()
set_source_files_properties(device/nvrtc.c PROPERTIES COMPILE_DEFINITIONS HBC_NVRTC="${nvrtc}")

# The tests of the rules link these objects, to reach what the shared library hides.
add_library(hbcore_objects OBJECT ${sources} ${identity})
target_include_directories(hbcore_objects PUBLIC . include PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hbcore_objects PUBLIC m ${CMAKE_DL_LIBS} Threads::Threads)

add_library(hbcore SHARED)
target_link_libraries(hbcore PRIVATE hbcore_objects)
target_include_directories(hbcore PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(hbcore PROPERTIES SOVERSION 2)

install(TARGETS hbcore EXPORT hbimage INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
