set(cases ${PROJECT_SOURCE_DIR}/tests/cases)
file(GLOB programs CONFIGURE_DEPENDS *.cu ${cases}/c/*.cu ${cases}/opt/*.cu ${cases}/cxx/*.cu)
add_test(NAME source_round_trip COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/round_trip $<TARGET_FILE:kcc>
                                        "'$<TARGET_FILE:kcc>' --emulate -O1" ${programs})
set_tests_properties(source_round_trip PROPERTIES PROCESSORS 2)
