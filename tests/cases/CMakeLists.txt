# Every whole-program case runs on the emulator, and goes through ptxas where there is a toolkit.
function(add_cases name compiler)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run "'$<TARGET_FILE:kcc>' ${compiler}" ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES PROCESSORS 2)
endfunction()

if(NOT TARGET kcc)
  return()
endif()
add_cases(cases_emulated_O0 "--emulate -O0" .)
add_cases(cases_emulated_O3 "--emulate -O3" .)
add_cases(cases_ptx_shape "" --only ptx . ${PROJECT_SOURCE_DIR}/examples)

find_program(PTXAS ptxas PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
if(PTXAS)
  add_cases(cases_built "--backend=ptxas" --only build c opt bad)
  file(GLOB examples ${PROJECT_SOURCE_DIR}/examples/*.cu)
  file(GLOB others LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
  list(FILTER others EXCLUDE REGEX "^(c|opt|bad|run)$|\\.")
  add_cases(cases_assembled "--backend=ptxas" --only cubin ${others} ${examples} ${PROJECT_SOURCE_DIR}/tests/bench)
endif()
