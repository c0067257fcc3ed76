# The library `board`: start-up, the memory map, and printf by semihosting.
add_library(board INTERFACE)
target_sources(board INTERFACE startup.c)
target_link_options(board INTERFACE
  "-T${CMAKE_CURRENT_SOURCE_DIR}/link.ld" --specs=nano.specs --specs=rdimon.specs -u_printf_float)
