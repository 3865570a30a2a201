/* Answers the questions that the preprocessor has for the host compiler and the toolkit. */
#pragma once

#include "driver/driver.h"

/* It must be stored as the `oracle` of a driver. */
HostOracle host_oracle(void);
