/* CUDA 12 also has Maxwell and Pascal. kcc's code relies on Volta's memory model and thread scheduling. */
#include "driver/options/architectures.h"

#include "support/vector.h"

uint32_t next_architecture(uint32_t runtime_version, uint32_t number) {
    static const struct {
        uint32_t number, added, dropped;
    } rows[] = {
        {70, 0, 13000},      {72, 0, 13000},  {75, 0, 0},      {80, 0, 0},      {86, 0, 0},
        {87, 0, 0},          {88, 13000, 0},  {89, 0, 0},      {90, 0, 0},      {100, 12080, 0},
        {101, 12080, 13000}, {103, 12090, 0}, {110, 13000, 0}, {120, 12080, 0}, {121, 12090, 0},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].number > number && runtime_version >= rows[i].added &&
            (!rows[i].dropped || runtime_version < rows[i].dropped))
            return rows[i].number;
    return 0;
}
