/* Finds the toolkit by its ptxas, in NVIDIA's layout, Debian's or conda's. */
#include "driver/tools/toolkit.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver/tools/tool.h"

/* The first of the root's subfolders that holds the file. */
static const char *find_folder(Arena *arena, const char *root, const char *const *folders, const char *file) {
    for (; *folders; folders++)
        if (access(arena_format(arena, "%s/%s/%s", root, *folders, file), F_OK) == 0)
            return arena_format(arena, "%s/%s", root, *folders);
    return NULL;
}

static bool try_root(Driver *driver, const char *root) {
    static const char *const headers[] = {"targets/x86_64-linux/include", "include", NULL};
    static const char *const libraries[] = {"targets/x86_64-linux/lib", "lib64", "lib", "lib/x86_64-linux-gnu", NULL};
    Arena *arena = driver_arena(driver);
    if (!root || !*root || access(arena_format(arena, "%s/bin/ptxas", root), X_OK) != 0) return false;
    Toolkit *toolkit = &driver->toolkit;
    toolkit->root = root;
    toolkit->headers = find_folder(arena, root, headers, "cuda_runtime_api.h");
    toolkit->libraries = find_folder(arena, root, libraries, "libcudart_static.a");
    toolkit->has_headers = toolkit->headers;
    if (!toolkit->headers) toolkit->headers = arena_format(arena, "%s/include", root);
    if (!toolkit->libraries) toolkit->libraries = arena_format(arena, "%s/lib64", root);
    return true;
}

static const char *root_on_path(Arena *arena) {
    const char *ptxas = find_program(arena, "ptxas");
    char resolved[PATH_MAX];
    if (!ptxas || !realpath(ptxas, resolved) || !ends_with(resolved, "/bin/ptxas")) return NULL;
    return arena_string(arena, resolved, strlen(resolved) - strlen("/bin/ptxas"));
}

const Toolkit *toolkit_find(Driver *driver) {
    if (driver->toolkit.was_sought) return &driver->toolkit;
    driver->toolkit.was_sought = true;
    if (!try_root(driver, getenv("CUDA_HOME")) && !try_root(driver, root_on_path(driver_arena(driver))) &&
        !try_root(driver, getenv("CUDA_PATH")) && !try_root(driver, "/usr/local/cuda"))
        try_root(driver, "/opt/cuda");
    return &driver->toolkit;
}

const Toolkit *toolkit_require(Driver *driver) {
    if (!toolkit_find(driver)->root)
        fail(&driver->context, 0,
             "cannot find the CUDA toolkit: install it and put its bin folder on PATH or set CUDA_HOME, "
             "or use --emulate, which needs none");
    return &driver->toolkit;
}

const char *toolkit_program(Driver *driver, const char *name) {
    return arena_format(driver_arena(driver), "%s/bin/%s", toolkit_require(driver)->root, name);
}

/* Returns false if there is no such header. Most are very long, and say what they are in their first lines. */
static bool read_top(Driver *driver, const char *header, char *top, size_t room) {
    if (!toolkit_find(driver)->root) return false;
    const char *path = arena_format(driver_arena(driver), "%s/%s", driver->toolkit.headers, header);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    ssize_t size = read(descriptor, top, room - 1);
    close(descriptor);
    top[size > 0 ? size : 0] = '\0';
    return true;
}

/* In Debian's layout, its headers lie among those of all other libraries. */
bool toolkit_has_header(Driver *driver, const char *name) {
    char top[1024];
    return read_top(driver, name, top, sizeof top) && strstr(top, "NVIDIA");
}

static uint32_t read_runtime_version(Driver *driver) {
    static const char marker[] = "#define CUDART_VERSION";
    char top[16384];
    const char *line = read_top(driver, "cuda_runtime_api.h", top, sizeof top) ? strstr(top, marker) : NULL;
    return line ? (uint32_t)strtoul(line + strlen(marker), NULL, 10) : 0;
}

uint32_t toolkit_runtime_version(Driver *driver) {
    Toolkit *toolkit = &driver->toolkit;
    if (!toolkit->runtime_version && !given(driver, OPTION_EMULATE))
        toolkit->runtime_version = read_runtime_version(driver);
    return toolkit->runtime_version ? toolkit->runtime_version : DEFAULT_RUNTIME_VERSION;
}

/* CUDA 13.1 has PTX 9.1. From 12.6 on, the twelves lag by one. */
uint32_t toolkit_ptx_version(Driver *driver) {
    uint32_t version = toolkit_runtime_version(driver), major = version / 1000, minor = version % 1000 / 10;
    return (major - 4) * 10 + minor - (major == 12 && minor >= 6);
}

const char *toolkit_native_architectures(Driver *driver) {
    if (!toolkit_find(driver)->root) return "";
    const char *query = toolkit_program(driver, "__nvcc_device_query");
    Tool *tool = tool_start(driver, (Strings){&query, 1, 1}, NULL);
    return tool_wait(driver, tool) ? buffer_string(&tool->output) : "";
}

Strings toolkit_library_options(Driver *driver) {
    Arena *arena = driver_arena(driver);
    const char *folder = toolkit_require(driver)->libraries;
    Strings options = {0};
    strings_add(arena, &options, arena_format(arena, "-L%s/stubs", folder), arena_format(arena, "-L%s", folder));
    return options;
}

void toolkit_show(Driver *driver) {
    const Toolkit *toolkit = toolkit_find(driver);
    if (!toolkit->root) return;
    const char *path = getenv("PATH");
    show_step(driver, "TOP=%s", toolkit->root);
    show_step(driver, "PATH=%s/bin:%s", toolkit->root, path ? path : "");
    show_step(driver, "INCLUDES=\"-I%s\"", toolkit->headers);
    show_step(driver, "SYSTEM_INCLUDES=\"-isystem\" \"%s/cccl\"", toolkit->headers);
    show_step(driver, "LIBRARIES=%s", quote_command(driver_arena(driver), toolkit_library_options(driver)));
}
