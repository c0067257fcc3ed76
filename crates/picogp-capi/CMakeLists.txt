# Gives a CMake project the library `picogp`:
#
#   set(PICOGP_TARGET thumbv7em-none-eabihf)
#   add_subdirectory(path/to/picogp/crates/picogp-capi picogp)
#   target_link_libraries(firmware PRIVATE picogp)

if(NOT PICOGP_TARGET)
  message(FATAL_ERROR "set PICOGP_TARGET to the chip's Rust target, such as thumbv7em-none-eabihf")
endif()
set(PICOGP_OPT_LEVEL 3 CACHE STRING "3 for speed, or s for size")

get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
set(library "${root}/target/c/${PICOGP_TARGET}/opt-${PICOGP_OPT_LEVEL}/libpicogp.a")

# It runs at every build, and cargo knows when there is nothing to do.
add_custom_target(picogp_build
  COMMAND "${CMAKE_COMMAND}" -E env "AR=${CMAKE_AR}"
    "${CMAKE_CURRENT_SOURCE_DIR}/build-library" ${PICOGP_TARGET} ${PICOGP_OPT_LEVEL}
  BYPRODUCTS "${library}"
  VERBATIM)

add_library(picogp INTERFACE)
add_dependencies(picogp picogp_build)
target_include_directories(picogp INTERFACE include)
target_link_libraries(picogp INTERFACE "${library}" m)
# The library is one object with a section for each function, so the first keeps only those in use.
# The second stops a warning that newlib, unlike it, says nothing of its stack.
target_link_options(picogp INTERFACE LINKER:--gc-sections LINKER:-z,noexecstack)
