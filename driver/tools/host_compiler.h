/* Commands for g++ or clang++. */
#pragma once

#include "driver/driver.h"

bool has_host_compiler(Driver *driver);

/* The compiler alone. Fails, saying what to install, if it is missing. */
Strings host_command(Driver *driver);

/* The compiler with the options that bear on the code it makes; `is_c` leaves out those for C++. */
Strings host_compile_command(Driver *driver, bool is_c);

/* The user's header folders, which come first, and those of the toolkit or the emulator. */
void add_user_folders(Driver *driver, Strings *command);
void add_runtime_folders(Driver *driver, Strings *command);

/* For a source that the host compiler reads as it is: all folders, -D, -U and -include. */
void add_preprocessor_options(Driver *driver, Strings *command);

/* Adds the flag before each of the values. */
void add_each(Driver *driver, Strings *command, const char *flag, Strings values);

/* Returns the object's path in the workspace, which ends in the name. */
const char *assemble(Driver *driver, const char *name, const Buffer *assembly);
