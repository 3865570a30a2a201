file(GLOB emulation_sources CONFIGURE_DEPENDS *.c execute/*.c)
file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.c)

# For tests: the emulator within a process, and the CUDA runtime on top of it.
add_library(kcc_emulation STATIC EXCLUDE_FROM_ALL ${emulation_sources})
target_link_libraries(kcc_emulation PUBLIC kcc_core)
add_library(kcc_runtime STATIC EXCLUDE_FROM_ALL ${runtime_sources})
target_link_libraries(kcc_runtime PUBLIC kcc_emulation pthread)

# For users' programs. Any compiler must be able to link it, so it is never instrumented. It becomes one object that
# exports only the CUDA runtime's names, so that the others cannot clash with a program's own.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB_RECURSE reader_sources CONFIGURE_DEPENDS ${root}/support/*.c ${root}/ir/*.c ${root}/codegen/ptx/*.c)
add_library(kcc_emulator_parts STATIC ${emulation_sources} ${runtime_sources} ${reader_sources})
target_compile_options(kcc_emulator_parts PRIVATE -O2 -g0 -fPIC -fno-semantic-interposition -fno-lto -fno-sanitize=all)
set_target_properties(kcc_emulator_parts PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)

# Each of these names draws in one file of the runtime, and those draw in what they need.
set(anchors cudaGetLastError cudaMalloc cudaMemcpy cudaLaunchKernel cudaSetDevice cudaStreamCreate __cudaRegisterVar
            __cudaWidenHalf)
list(TRANSFORM anchors PREPEND -Wl,--undefined=)
add_custom_command(
  OUTPUT emulator.o
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib ${anchors} $<TARGET_FILE:kcc_emulator_parts> ${CMAKE_C_STANDARD_LIBRARIES}
          -o whole.o
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=cuda* --keep-global-symbol=__cuda* whole.o emulator.o
  DEPENDS kcc_emulator_parts
  VERBATIM)
add_library(kcc_emulator STATIC emulator.o)
set_target_properties(kcc_emulator PROPERTIES LINKER_LANGUAGE C)
