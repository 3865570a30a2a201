/* The code that registers kernels and variables with the CUDA runtime. It is appended to the host compiler's assembly,
 * where it can name local symbols, which a second object file could not. */
#pragma once

#include "frontend/host/assembly.h"

typedef enum { SYMBOL_KERNEL, SYMBOL_VARIABLE, SYMBOL_CONSTANT, SYMBOL_MANAGED } DeviceSymbolKind;

/* Something in the device code that the host can name. */
typedef struct {
    DeviceSymbolKind kind;
    const char *symbol;      /* as the host compiler would mangle it */
    const char *device_name; /* in the fat binary */
    uint64_t size;           /* of a kernel: that of its parameters, without padding */
    bool is_external;
} DeviceSymbol;

typedef VECTOR(DeviceSymbol) DeviceSymbols;

typedef struct {
    DeviceSymbols symbols;
    Buffer fat_binary;
    const char *module_id; /* of device code that nvlink is to link, or NULL */
    bool is_relocatable;
} Registration;

void host_assembly_register(Context *context, HostAssembly *assembly, const Registration *registration);

/* The assembly of the object that device linking makes: it registers the linked code for these modules. */
void write_linked_registration(Buffer *out, Buffer fat_binary, Strings module_ids);
