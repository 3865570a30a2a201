# The libraries are tested through their exported names only.
foreach(kind shared static)
  add_executable(library_${kind}_test library_test.c)
  target_link_libraries(library_${kind}_test kcc_${kind} PkgConfig::CHECK pthread)
  add_dependencies(test_programs library_${kind}_test)
endforeach()
add_test(NAME library_shared COMMAND library_shared_test)
add_test(NAME library_static COMMAND library_static_test)

# Its large input comes from a generator of the benchmarks, which needs support/.
add_executable(library_threads_test threads_test.c ../bench/compiling/shapes.c)
target_link_libraries(library_threads_test kcc_shared kcc_core PkgConfig::CHECK)
add_dependencies(test_programs library_threads_test)
add_test(NAME library_threads COMMAND library_threads_test)

find_package(CUDAToolkit QUIET)
if(NOT TARGET CUDA::nvrtc)
  return()
endif()

# This one is compiled against NVIDIA's own header.
add_executable(nvrtc_test nvrtc_test.c)
target_include_directories(nvrtc_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(nvrtc_test kcc_nvrtc PkgConfig::CHECK)
add_test(NAME nvrtc COMMAND nvrtc_test)

add_executable(time_nvrtc time_nvrtc.c)
target_link_libraries(time_nvrtc kcc_shared CUDA::nvrtc m)

add_executable(autotune ${PROJECT_SOURCE_DIR}/examples/autotune/autotune.c)
target_link_libraries(autotune kcc_static CUDA::cudart)
add_dependencies(test_programs nvrtc_test time_nvrtc autotune)
