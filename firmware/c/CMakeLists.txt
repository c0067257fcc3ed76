# The C example, and checks of the whole C API on its board. firmware/run builds and runs both.
cmake_minimum_required(VERSION 3.21)
project(checks C)
add_compile_options(-O2 -Wall -Wextra -Wpedantic -Werror)
add_subdirectory(../../crates/picogp-capi/example example)

set(REFERENCE "" CACHE PATH "The folder where firmware/desktop wrote reference.h")
add_executable(checks checks.c report.c)
target_include_directories(checks SYSTEM PRIVATE "${REFERENCE}")
target_link_libraries(checks PRIVATE board picogp)
