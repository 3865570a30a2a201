/* Joins the modules of separately compiled files. */
#pragma once

#include "ir/ir.h"

typedef VECTOR(Module *) ModuleList;

/* Returns a module that lists all their functions and globals, with new indices. Each use of a declaration becomes a
 * use of the definition, if one of the modules exports it. */
Module *link_modules(Context *context, const ModuleList *modules);
