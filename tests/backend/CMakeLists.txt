# Runs what the built-in backend selects in the sm_90 interpreter.
add_executable(selection_test selection_test.c ../fuzz/random.c)
target_link_libraries(selection_test sm90_interpreter unit_harness)
add_dependencies(test_programs selection_test)
add_test(NAME selection_test COMMAND selection_test)
set_tests_properties(selection_test PROPERTIES LABELS unit)
