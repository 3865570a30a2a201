# An ordinary CUDA project with separate compilation. Build it with:
#     cmake -S . -B build -DCMAKE_CUDA_COMPILER=kcc && cmake --build build
cmake_minimum_required(VERSION 3.20)
set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "GPU architectures")
project(collatz LANGUAGES CXX CUDA)

set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(steps STATIC steps.cu)
add_executable(collatz main.cpp search.cu)
target_link_libraries(collatz steps)
