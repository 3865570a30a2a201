# The math library against MPFR, on the emulator. docs/library.md has the longer runs for a GPU.
find_library(MPFR mpfr)
if(TARGET kcc AND MPFR)
  add_test(NAME math_build COMMAND kcc --emulate ${CMAKE_CURRENT_SOURCE_DIR}/ulps.cu -o ulps -lmpfr -lpthread)
  add_test(NAME math_ulps COMMAND ${CMAKE_CURRENT_BINARY_DIR}/ulps 1000)
  set_tests_properties(math_build PROPERTIES FIXTURES_SETUP math)
  set_tests_properties(math_ulps PROPERTIES FIXTURES_REQUIRED math)
endif()
