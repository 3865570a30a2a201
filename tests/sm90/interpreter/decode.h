/* From 128 bits back to an instruction. */
#pragma once

#include "codegen/sm90/isa/encode.h"

/* A label is the index of the instruction that it names. Returns false for anything that kcc would not encode to the
 * very same bits. */
bool decode_instruction(Encoding encoding, uint32_t index, MachineInstruction *instruction);

/* Decodes `size` bytes. What cannot be decoded becomes SM_LABEL, with its control code kept. */
MachineInstruction *decode_code(Arena *arena, const void *code, size_t size);
