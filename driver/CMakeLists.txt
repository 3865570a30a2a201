# kcc carries the emulator's runtime library and headers, so that --emulate needs nothing else installed.
file(GLOB emulator_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/emulator/include/*)
list(APPEND emulator_headers ${PROJECT_SOURCE_DIR}/frontend/include/math_constants.h)
add_custom_command(
  OUTPUT emulator_files.s
  COMMAND ${CMAKE_COMMAND} "-DFILES=$<TARGET_FILE:kcc_emulator>;${emulator_headers}" -DTABLE=emulator_files -P
          ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS kcc_emulator ${emulator_headers} embed.cmake
  VERBATIM)

# clang objects to the C options when it assembles.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/emulator_files.s PROPERTIES COMPILE_OPTIONS -w)

add_compile_definitions(KCC_VERSION="${PROJECT_VERSION}")
file(GLOB sources CONFIGURE_DEPENDS driver.c settings.c files/*.c options/*.c source/*.c tools/*.c steps/*.c)
add_library(kcc_driver STATIC ${sources} emulator_files.s)
target_link_libraries(kcc_driver PUBLIC kcc_core)

add_executable(kcc main.c crash.c)
target_link_libraries(kcc kcc_driver)
set_target_properties(kcc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Loading shared libraries would take a tenth of a typical compilation.
if(NOT KCC_SANITIZE)
  target_link_options(kcc PRIVATE -static)
endif()

add_subdirectory(library)
