# `cmake --build build --target compile_times` prints kcc's compile times beside nvcc's.
add_executable(compile_time compiling/compile_time.c compiling/measure.c)
target_link_libraries(compile_time kcc_core)

file(GLOB programs plain/*.cu tuned/*.cu)
set(commands)
foreach(phase -ptx -cubin -c)
  list(APPEND commands COMMAND ${CMAKE_COMMAND} -E echo ${phase}
       COMMAND compile_time "nvcc ${phase}" "$<TARGET_FILE:kcc> ${phase}" ${programs})
endforeach()
add_custom_target(compile_times ${commands} DEPENDS kcc USES_TERMINAL VERBATIM)

# `scaling` compiles generated files of two sizes through each interface.
add_executable(through_library compiling/through_library.c)
target_link_libraries(through_library kcc_shared kcc_core)
add_executable(scaling compiling/scaling.c compiling/shapes.c compiling/measure.c)
target_link_libraries(scaling kcc_core)
target_compile_definitions(scaling PRIVATE KCC="$<TARGET_FILE:kcc>" THROUGH_LIBRARY="$<TARGET_FILE:through_library>")
add_dependencies(scaling kcc through_library)

add_dependencies(test_programs compile_time scaling)
