# cmake -B build --toolchain board/toolchain.cmake -DPICOGP=/path/to/picogp && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(sensor C)
set(CMAKE_C_STANDARD 11)

set(PICOGP "${CMAKE_CURRENT_SOURCE_DIR}/../../.." CACHE PATH "The checkout of picogp")
add_subdirectory("${PICOGP}/crates/picogp-capi" picogp)
add_subdirectory(board)

add_executable(sensor sensor.c)
target_link_libraries(sensor PRIVATE board picogp)
