/* Spellings that the listing's printer and its reader share. */
#pragma once

#include "codegen/sm90/isa/table.h"

/* "R", "UR" and so on, by MachineOperandKind up to SM_BARRIER. */
extern const char register_prefixes[SM_BARRIER + 1][3];

/* NULL, or -1, if there is none. */
const char *special_register_name(unsigned number);
int special_register_number(const char *name, size_t length);

/* Whether an immediate in this slot is the high word of a double. */
bool holds_double(const MachineInstruction *instruction, const OperandSlot *slot);
