target_link_libraries(emulator_test kcc_emulation)

file(GLOB devices CONFIGURE_DEPENDS ../fuzz/devices/*.c)
add_executable(kcc_operations operations.c ../fuzz/plan.c ../fuzz/random.c ${devices})
target_link_libraries(kcc_operations kcc_emulation sm90_interpreter)
set_target_properties(kcc_operations PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(test_programs kcc_operations)
add_test(NAME operations_through_ptx COMMAND kcc_operations)
add_test(NAME operations_through_backend COMMAND kcc_operations --builtin)

add_executable(kcc_emulator_speed speed.c)
target_link_libraries(kcc_emulator_speed kcc_driver kcc_emulation)
set_target_properties(kcc_emulator_speed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(test_programs kcc_emulator_speed)

add_test(NAME emulator_faults COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_faults $<TARGET_FILE:kcc>)
add_test(NAME emulator_runtime COMMAND ${PROJECT_SOURCE_DIR}/tests/cases/run "'$<TARGET_FILE:kcc>' --emulate"
                                       tests/emulator/runtime_calls.cu tests/emulator/runtime_settings.cu
                                       tests/emulator/linked.cu tests/emulator/separate.cu
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
