find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND OR NOT TARGET kcc)
  return()
endif()
foreach(name options host instances outputs projects install)
  add_test(NAME driver_${name} COMMAND Python3::Interpreter -B -m unittest ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(driver_${name} PROPERTIES LABELS driver ENVIRONMENT KCC=$<TARGET_FILE:kcc>)
endforeach()
