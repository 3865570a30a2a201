/* The names of registers. */
#include "codegen/sm90/listing/spelling.h"

const char register_prefixes[SM_BARRIER + 1][3] = {"", "R", "UR", "P", "UP", "B"};

static const struct {
    uint8_t number;
    char name[17];
} special_registers[] = {
    {SR_LANEID, "SR_LANEID"},
    {SR_VIRTCFG, "SR_VIRTCFG"},
    {SR_VIRTID, "SR_VIRTID"},
    {SR_TID_X, "SR_TID.X"},
    {SR_TID_Y, "SR_TID.Y"},
    {SR_TID_Z, "SR_TID.Z"},
    {SR_CTAID_X, "SR_CTAID.X"},
    {SR_CTAID_Y, "SR_CTAID.Y"},
    {SR_CTAID_Z, "SR_CTAID.Z"},
    {SR_SWINHI, "SR_SWINHI"},
    {SR_SMEMSZ, "SR_SMEMSZ"},
    {SR_EQMASK, "SR_EQMASK"},
    {SR_LTMASK, "SR_LTMASK"},
    {SR_LEMASK, "SR_LEMASK"},
    {SR_GTMASK, "SR_GTMASK"},
    {SR_GEMASK, "SR_GEMASK"},
    {SR_VIRTUALSMID, "SR_VIRTUALSMID"},
    {SR_CLOCKLO, "SR_CLOCKLO"},
    {SR_CLOCKHI, "SR_CLOCKHI"},
    {SR_GLOBALTIMERLO, "SR_GLOBALTIMERLO"},
    {SR_GLOBALTIMERHI, "SR_GLOBALTIMERHI"},
    {SR_CLUSTER_RANK, "SR_CgaCtaId"},
    {SR_ZERO, "SRZ"},
};

const char *special_register_name(unsigned number) {
    for (size_t i = 0; i < COUNT_OF(special_registers); i++)
        if (special_registers[i].number == number) return special_registers[i].name;
    return NULL;
}

int special_register_number(const char *name, size_t length) {
    for (size_t i = 0; i < COUNT_OF(special_registers); i++)
        if (strlen(special_registers[i].name) == length && !memcmp(special_registers[i].name, name, length))
            return special_registers[i].number;
    return -1;
}

bool holds_double(const MachineInstruction *instruction, const OperandSlot *slot) {
    MachineFunction function = instruction->modifiers.function;
    return slot_width(instruction, slot) == 2 || function == FN_RCP64H || function == FN_RSQ64H;
}
