/* What the tests of machine code share. */
#pragma once

#include "codegen/sm90/isa/encode.h"
#include "tests/sm90/interpreter.h"
#include "tests/unit/harness.h"

MachineModule *assemble_text(const char *listing);
Buffer cubin_of(const MachineModule *module);
char *listing_of(const MachineModule *module);

/* With its semicolon. */
char *text_of(const MachineInstruction *instruction);

/* As the instruction at `index`, with a plain control code and every label at offset 0. */
Encoding encoding_of(MachineInstruction instruction, uint32_t index);
void assert_reads_as(const char *text, const MachineInstruction *expected, uint32_t index);

enum { SAMPLES_PER_OPCODE = 60, SAMPLE_COUNT = SAMPLES_PER_OPCODE * SM_LABEL };
MachineInstruction *sample_every_opcode(void);

/* A listing that has every kind of directive. Its kernel `report` takes a pointer to four words. */
extern const char full_listing[];
