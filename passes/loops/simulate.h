/* Finds a constant trip count by running the loop's exit condition. */
#pragma once

#include "passes/loops/shape.h"

typedef struct Simulation {
    const Block *exiting;   /* whose branch leaves the loop in the last trip; NULL if none was found */
    bool is_exact;          /* that branch stays in the loop in all earlier trips */
    uint32_t trips;         /* the last one included; other exits may end the loop sooner */
    uint32_t size;          /* of a trip, without the values that become constant */
    bool indexes_slot;      /* a local array's index becomes constant */
    bool indexes_table;     /* so does one into constant memory */
    bool starts_inner_loop; /* and where an inner loop's counter starts */
} Simulation;

/* Gives up past `max_trips`. */
Simulation simulate_loop(Pass *pass, const Loop *loop, uint32_t max_trips);
