MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 1M
  RAM : ORIGIN = 0x20000000, LENGTH = 256K
}
ENTRY(reset)

SECTIONS {
  .text : {
    KEEP(*(.vectors))
    *(.text* .rodata*)
    KEEP(*(.init))
    KEEP(*(.fini))
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .init_array : {
    __init_array_start = .;
    KEEP(*(.init_array*))
    __init_array_end = .;
  } > FLASH
  .fini_array : { KEEP(*(.fini_array*)) } > FLASH
  .data : {
    __data_start = .;
    *(.data*)
    __data_end = .;
  } > RAM AT > FLASH
  .bss : {
    __bss_start__ = .;
    *(.bss* COMMON)
    __bss_end__ = .;
  } > RAM
  __data_load = LOADADDR(.data);
  end = .;
  __end__ = .;
  __stack = ORIGIN(RAM) + LENGTH(RAM);
}
