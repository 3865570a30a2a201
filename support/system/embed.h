/* Puts a text file into the program. The build must list it among the source's OBJECT_DEPENDS. */
#pragma once

/* Defines `name` as the file's contents and a NUL. The path is from the root of the project. */
#define EMBED_TEXT(name, path)                                                                                         \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");                            \
    extern __attribute__((visibility("hidden"))) const char name[]
