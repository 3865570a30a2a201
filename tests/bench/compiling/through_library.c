/* Makes a cubin with libkcc, so that the library can be measured like a compiler.
 *
 *     through_library OPTION... FILE -o OUTPUT
 */
#include <kcc.h>
#include <stdio.h>

#include "support/system/file.h"

int main(int count, char **arguments) {
    Arena arena = {0};
    const char *source = count < 4 ? NULL : file_read(&arena, arguments[count - 3], NULL);
    if (!source) return fprintf(stderr, "usage: %s OPTION... FILE -o OUTPUT\n", arguments[0]), 2;
    const kcc_result *result = kcc_compile(&(kcc_request){.source = source,
                                                          .name = arguments[count - 3],
                                                          .outputs = KCC_CUBIN,
                                                          .options = (const char *const *)arguments + 1,
                                                          .option_count = (size_t)count - 4});
    fputs(result->log, stderr);
    bool succeeded =
        result->status == KCC_SUCCESS && file_write(arguments[count - 1], result->cubin, result->cubin_size);
    kcc_release(result);
    arena_release(&arena);
    return !succeeded;
}
