# libkcc, shared and static, and libkcc-nvrtc. Each exports its own interface and nothing else.
add_library(kcc_interface OBJECT library.c)

function(add_shared_library target name map)
  add_library(${target} SHARED ${ARGN} $<TARGET_OBJECTS:kcc_interface>)
  target_link_libraries(${target} PRIVATE kcc_driver)
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${map} LINKER:-z,defs)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()
add_shared_library(kcc_shared kcc kcc.map)
add_shared_library(kcc_nvrtc kcc-nvrtc nvrtc.map nvrtc.c)

# With this folder on LD_LIBRARY_PATH, a program that loads NVRTC gets kcc.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/kcc-nvrtc)
file(CREATE_LINK ../libkcc-nvrtc.so.${PROJECT_VERSION_MAJOR} ${PROJECT_BINARY_DIR}/kcc-nvrtc/libnvrtc.so.13 SYMBOLIC)

add_custom_command(
  OUTPUT kcc.o
  COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:kcc_interface> $<TARGET_FILE:kcc_driver> $<TARGET_FILE:kcc_core> ${TREE_SITTER}
          -o whole.o
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=kcc_* whole.o kcc.o
  DEPENDS kcc_interface $<TARGET_OBJECTS:kcc_interface> kcc_driver kcc_core
  VERBATIM)
add_library(kcc_static STATIC kcc.o)
target_link_libraries(kcc_static INTERFACE m)
set_target_properties(kcc_static PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME kcc ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

foreach(kind shared static nvrtc)
  set_target_properties(kcc_${kind} PROPERTIES EXPORT_NAME ${kind})
  target_include_directories(kcc_${kind} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
endforeach()
