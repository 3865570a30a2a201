/* Removing values that nothing needs. */
#pragma once

#include "passes/pass.h"

/* Also drops the slots that are no longer used. */
bool remove_dead_values(Pass *pass);
