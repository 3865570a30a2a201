# `cmake --build build --target compile_times` prints kcc's compile times beside nvcc's.
add_executable(compile_time compile_time.c)
target_link_libraries(compile_time kcc_core)
add_dependencies(test_programs compile_time)

file(GLOB programs plain/*.cu tuned/*.cu)
set(commands)
foreach(phase -ptx -cubin -c)
  list(APPEND commands COMMAND ${CMAKE_COMMAND} -E echo ${phase}
       COMMAND compile_time "nvcc ${phase}" "$<TARGET_FILE:kcc> ${phase}" ${programs})
endforeach()
add_custom_target(compile_times ${commands} DEPENDS kcc USES_TERMINAL VERBATIM)
