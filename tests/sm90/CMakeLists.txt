# Tests of the sm_90 instruction table, scheduler, listing and cubin writer, and the interpreter that runs their code.
file(GLOB interpreter_sources CONFIGURE_DEPENDS interpreter/*.c)
add_library(sm90_interpreter STATIC random/instruction.c random/kernel.c ${interpreter_sources})
target_compile_options(sm90_interpreter PRIVATE -O2)
target_link_libraries(sm90_interpreter PUBLIC kcc_emulation)

# A CUDA runtime that runs cubins in the interpreter. Like the emulator's, it is never instrumented.
file(GLOB runtime_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/emulator/runtime/*.c)
list(FILTER runtime_sources EXCLUDE REGEX "/engine\\.c$")
set(machine_sources isa/table.c isa/encode.c isa/combinations.c schedule/hazards.c listing/print.c listing/spelling.c)
list(TRANSFORM machine_sources PREPEND ${PROJECT_SOURCE_DIR}/codegen/sm90/)
add_library(sm90_runtime SHARED engine.c ${interpreter_sources} ${runtime_sources} ${machine_sources})
target_compile_options(sm90_runtime PRIVATE -O2 -fno-semantic-interposition -fno-sanitize=all)
target_link_options(sm90_runtime PRIVATE -fno-sanitize=all LINKER:--no-undefined,-Bsymbolic)
target_link_libraries(sm90_runtime PRIVATE kcc_emulator_parts m pthread)
add_dependencies(test_programs sm90_runtime)

# The whole-program cases, from the built-in backend. ptxas's code for them tests the interpreter and the hazard checker.
function(add_interpreted_cases name options)
  set(folder $<TARGET_FILE_DIR:sm90_runtime>)
  set(runtime "-cudart none '-L${folder}' -lsm90_runtime -Xlinker '-rpath=${folder}'")
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/cases/run "'$<TARGET_FILE:kcc>' ${options} ${runtime}" ${ARGN}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/cases)
  set_tests_properties(${name} PROPERTIES PROCESSORS 2)
endfunction()

# The host side of a program needs the toolkit's headers.
find_program(PTXAS ptxas PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
if(PTXAS)
  add_interpreted_cases(cases_interpreted "--backend=builtin --verify" c opt backend)
  add_interpreted_cases(cases_interpreted_spilling "--backend=builtin --verify --force-spills" c opt backend)
  add_interpreted_cases(cases_interpreted_from_ptxas --backend=ptxas opt)
endif()

file(GLOB programs ${PROJECT_SOURCE_DIR}/tests/cases/c/*.cu ${PROJECT_SOURCE_DIR}/tests/bench/*/*.cu)
add_test(NAME listing_round_trip COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/round_trip.sh $<TARGET_FILE:kcc> ${programs})

function(add_sm90_test name)
  add_executable(${name} ${name}.c helpers.c)
  target_link_libraries(${name} sm90_interpreter unit_harness)
  add_dependencies(test_programs ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit)
endfunction()

add_sm90_test(expand_test)
add_sm90_test(listing_test)
add_sm90_test(timing_test)

find_program(NVDISASM nvdisasm)
find_program(CUOBJDUMP cuobjdump)
if(NVDISASM AND CUOBJDUMP)
  add_sm90_test(nvdisasm_test)
  target_compile_definitions(nvdisasm_test PRIVATE NVDISASM="${NVDISASM}" CUOBJDUMP="${CUOBJDUMP}")
endif()

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_executable(sm90_hardware_check hardware_check.c)
  target_link_libraries(sm90_hardware_check sm90_interpreter CUDA::cuda_driver)
endif()
