cmake_minimum_required(VERSION 3.20)
project(kcc VERSION 0.1.0 DESCRIPTION "A fast CUDA compiler" LANGUAGES C ASM)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # the program and the shared libraries are made of the same objects

option(KCC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
add_compile_options(-Wall -Wextra -Werror -ffp-contract=off -fno-semantic-interposition)
add_compile_definitions(_GNU_SOURCE)
include_directories(${PROJECT_SOURCE_DIR})
if(KCC_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

find_library(TREE_SITTER libtree-sitter.a REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.c ir/*.c grammar/src/*.c frontend/*.c passes/*.c codegen/*.c
     driver/compile.c driver/probes.c driver/explain/*.c)

# The sources that embed other files.
file(GLOB embedded CONFIGURE_DEPENDS frontend/host/rewrite/prelude/*.hpp driver/explain/page.html)
set_source_files_properties(frontend/host/rewrite/prelude.c frontend/host/rewrite/closures.c driver/explain/write.c
                            PROPERTIES OBJECT_DEPENDS "${embedded}")

# The device headers are preprocessed, split and indexed here, so that kcc lexes only what a program uses.
file(GLOB_RECURSE reader_sources CONFIGURE_DEPENDS support/*.c frontend/preprocess/*.c frontend/split/*.c)
list(REMOVE_ITEM sources ${reader_sources})
list(FILTER reader_sources EXCLUDE REGEX "/indexer/main.c$")
add_library(kcc_reader OBJECT ${reader_sources})
set(indexer ${PROJECT_SOURCE_DIR}/frontend/preprocess/indexer)
add_executable(indexer ${indexer}/main.c $<TARGET_OBJECTS:kcc_reader>)
target_link_libraries(indexer m)
set(header_folder ${PROJECT_SOURCE_DIR}/frontend/include)
file(GLOB_RECURSE header_names CONFIGURE_DEPENDS RELATIVE ${header_folder} ${header_folder}/*)
list(FILTER header_names EXCLUDE REGEX "(^|/)\\.")
list(TRANSFORM header_names PREPEND ${header_folder}/ OUTPUT_VARIABLE headers)
add_custom_command(
  OUTPUT standard_macros.txt
  COMMAND ${CMAKE_C_COMPILER} -D_GNU_SOURCE -E -dM ${indexer}/standard_headers.h -o standard_macros.txt
  DEPENDS ${indexer}/standard_headers.h
  VERBATIM)
add_custom_command(
  OUTPUT library_index.c
  COMMAND indexer library_index.c ${header_folder} ${indexer}/predefined.h ${indexer}/standard_headers.h
          standard_macros.txt ${header_names}
  DEPENDS indexer ${headers} ${indexer}/predefined.h standard_macros.txt
  VERBATIM)

add_library(kcc_core STATIC ${sources} library_index.c $<TARGET_OBJECTS:kcc_reader>)
target_include_directories(kcc_core PRIVATE grammar/src)
target_link_libraries(kcc_core PUBLIC ${TREE_SITTER} m)

add_subdirectory(emulator)
add_subdirectory(driver)
include(driver/install.cmake)

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
