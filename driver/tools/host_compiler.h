/* Commands for g++ or clang++, and the questions that the preprocessor puts to them. */
#pragma once

#include "driver/session.h"

bool has_host_compiler(Session *session);

/* The compiler alone. Fails, saying what to install, if it is missing. */
Strings host_command(Session *session);

/* The compiler with the options that bear on the code it makes; `is_c` leaves out those for C++. */
Strings host_compile_command(Session *session, bool is_c);

/* The user's header folders, which come first, and those of the toolkit or the emulator. */
void add_user_folders(Session *session, Strings *command);
void add_runtime_folders(Session *session, Strings *command);

/* For a source that the host compiler reads as it is: all folders, -D, -U and -include. */
void add_preprocessor_options(Session *session, Strings *command);

HostOracle host_oracle(void);
