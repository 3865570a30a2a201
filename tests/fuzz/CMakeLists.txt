# The fuzzers. Their quick runs have fixed seeds; `campaigns` runs the long ones.
file(GLOB sources CONFIGURE_DEPENDS *.c runner/*.c devices/*.c generators/*.c)
add_executable(kcc_fuzz ${sources})
target_compile_definitions(kcc_fuzz PRIVATE FUZZ_INCLUDE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(kcc_fuzz kcc_driver kcc_emulation sm90_interpreter)

add_executable(kcc_fuzz_folding folding/main.c random.c)
target_link_libraries(kcc_fuzz_folding kcc_core)

set_target_properties(kcc_fuzz kcc_fuzz_folding PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(test_programs kcc_fuzz kcc_fuzz_folding)

function(add_fuzz_test name)
  add_test(NAME fuzz_${name} COMMAND ${ARGN})
  set_tests_properties(fuzz_${name} PROPERTIES LABELS fuzz)
endfunction()

set(quickly kcc_fuzz --seed 1 --jobs 1 --keep ${PROJECT_BINARY_DIR}/failures --cache ${PROJECT_BINARY_DIR}/checksums)
add_fuzz_test(folding kcc_fuzz_folding 1 30000)
add_fuzz_test(threads ${quickly} threads --count 200)
add_fuzz_test(loops ${quickly} loops --count 400)
add_fuzz_test(math ${quickly} math --count 30)
add_fuzz_test(grids ${quickly} grids --count 40)
add_fuzz_test(csmith ${quickly} csmith --count 30)
add_fuzz_test(source ${quickly} threads loops --count 30 --with -O1 --with "-O3 --emit=cu")
add_fuzz_test(classes ${quickly} classes --count 5)
add_fuzz_test(syntax ${quickly} syntax --count 10 --with -O1)
add_fuzz_test(backend ${quickly} threads loops --count 40 --with -O1 --with "-O3 --backend=builtin"
              --with "-O1 --backend=builtin --force-spills")
add_fuzz_test(faults_fit_the_source ${CMAKE_CURRENT_SOURCE_DIR}/faults/plant.py)

# Here the bound on time only catches a hang. Sanitizers would break the one on memory.
if(NOT KCC_SANITIZE)
  add_fuzz_test(extremes ${CMAKE_CURRENT_SOURCE_DIR}/extremes.py $<TARGET_FILE:kcc> --seconds 20)
endif()

# Only a build that readers/run.py configures can link these with libFuzzer. Any other just compiles the source.
set_source_files_properties(readers/readers.c PROPERTIES COMPILE_DEFINITIONS
                                                        CASES_FOLDER="${PROJECT_SOURCE_DIR}/tests/cases")
add_library(fuzz_readers OBJECT readers/readers.c readers/mutate.c)
target_compile_definitions(fuzz_readers PRIVATE READER=CUDA)
add_dependencies(test_programs fuzz_readers)
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  foreach(reader cuda host ptx ir listing options)
    string(TOUPPER ${reader} name)
    add_executable(kcc_fuzz_${reader} readers/readers.c readers/mutate.c)
    target_compile_definitions(kcc_fuzz_${reader} PRIVATE READER=${name})
    target_link_libraries(kcc_fuzz_${reader} kcc_driver -fsanitize=fuzzer)
    set_target_properties(kcc_fuzz_${reader} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  endforeach()
endif()
