cmake_minimum_required(VERSION 3.20)
project(kcc VERSION 0.1.0 DESCRIPTION "A fast CUDA compiler" LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(KCC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
add_compile_options(-Wall -Wextra -Werror -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE)
include_directories(${PROJECT_SOURCE_DIR})
if(KCC_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

find_library(TREE_SITTER libtree-sitter.a REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.c ir/*.c grammar/src/*.c frontend/*.c passes/*.c codegen/*.c)
add_library(kcc_core STATIC ${sources})
target_link_libraries(kcc_core PUBLIC ${TREE_SITTER} m)

if(EXISTS ${PROJECT_SOURCE_DIR}/emulator/CMakeLists.txt)
  add_subdirectory(emulator)
endif()

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
