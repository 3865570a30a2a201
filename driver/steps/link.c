/* Linking: device code with nvlink, programs with the host compiler, and archives with ar. */

#include "codegen/binary/fatbin.h"
#include "driver/files/workspace.h"
#include "driver/steps/unit.h"
#include "driver/tools/emulation.h"
#include "driver/tools/host_compiler.h"
#include "driver/tools/toolkit.h"
#include "support/system/file.h"

static void add_libraries(Driver *driver, Strings *command) {
    Arena *arena = driver_arena(driver);
    bool is_emulated = given(driver, OPTION_EMULATE);
    FOR_EACH (const char *, folder, &driver->options.values[OPTION_LIBRARY_PATH])
        vector_push(arena, command, arena_format(arena, "-L%s", folder));
    FOR_EACH (const char *, name, &driver->options.values[OPTION_LIBRARY]) {
        bool is_runtime = starts_with(name, "cudart") || strcmp(name, "cuda") == 0 || strcmp(name, "cudadevrt") == 0;
        if (!is_emulated || !is_runtime) vector_push(arena, command, arena_format(arena, "-l%s", name));
    }
    if (is_emulated) return;
    strings_append(arena, command, toolkit_library_options(driver));
    if (!option_is(&driver->options, OPTION_CUDADEVRT, "none")) vector_push(arena, command, "-lcudadevrt");
}

static Strings read_module_ids(Arena *arena, const char *path) {
    static const char marker[] = "DEFINE_REGISTER_FUNC(";
    Strings ids = {0};
    for (const char *at = file_read(arena, path, NULL); at && (at = strstr(at, marker));) {
        at += strlen(marker);
        vector_push(arena, &ids, arena_string(arena, at, strcspn(at, ")")));
    }
    return ids;
}

/* The device link for one architecture. */
typedef struct {
    Architecture architecture;
    const char *cubin, *module_list;
    Tool *nvlink;
} DeviceLink;

static DeviceLink start_nvlink(Driver *driver, Strings objects, Architecture architecture) {
    Arena *arena = driver_arena(driver);
    DeviceLink link = {architecture, temporary_path(driver, "linked.cubin"), temporary_path(driver, "modules"), NULL};
    Strings command = {0};
    strings_add(arena, &command, toolkit_program(driver, "nvlink"), "-m64",
                architecture_name(arena, "--arch=sm_", architecture), "-cpu-arch=X86_64",
                arena_format(arena, "--register-link-binaries=%s", link.module_list),
                driver->compile.debug ? "-g" : NULL, given(driver, OPTION_RESOURCE_USAGE) ? "-v" : NULL);
    strings_append(arena, &command, driver->options.values[OPTION_XNVLINK]);
    strings_append(arena, &command, objects);
    add_libraries(driver, &command);
    strings_add(arena, &command, "-o", link.cubin);
    link.nvlink = tool_start(driver, command, NULL);
    return link;
}

/* Returns the ids of the modules that were linked. */
static Strings link_fat_binary(Driver *driver, Strings objects, Buffer *out) {
    Arena *arena = driver_arena(driver);
    VECTOR(DeviceLink) links = {0};
    FOR_EACH (Target, target, &driver->targets)
        FOR_EACH (Architecture, architecture, &target.cubins)
            vector_push(arena, &links, start_nvlink(driver, objects, architecture));
    if (!links.count) vector_push(arena, &links, start_nvlink(driver, objects, driver->targets.items->architecture));
    VECTOR(FatImage) images = {0};
    FOR_EACH (DeviceLink, link, &links) {
        tool_finish(driver, link.nvlink);
        FatImage image = {.architecture = link.architecture.number, .architecture_suffix = link.architecture.suffix};
        image.data = file_read(arena, link.cubin, &image.size);
        if (image.data) vector_push(arena, &images, image);
    }
    fatbin_write(out, images.items, images.count, "", driver->compile.debug);
    return read_module_ids(arena, links.items->module_list);
}

const char *link_device_code(Driver *driver, Strings objects) {
    Buffer fat_binary = {.arena = driver_arena(driver)}, assembly = {.arena = driver_arena(driver)};
    Strings module_ids = given(driver, OPTION_EMULATE) ? (Strings){0} : link_fat_binary(driver, objects, &fat_binary);
    write_linked_registration(&assembly, fat_binary, module_ids);
    return assemble(driver, "device_link.o", &assembly);
}

static bool holds_relocatable_code(Driver *driver, const char *path) {
    static const char section[] = "__nv_relfatbin";
    Arena *scratch = &driver->context.scratch;
    ArenaMark mark = arena_mark(scratch);
    size_t size;
    const char *data = strstr(path, ".so") ? NULL : file_read(scratch, path, &size);
    bool holds = data && memmem(data, size, section, sizeof section);
    arena_rewind(scratch, mark);
    return holds;
}

/* Most programs have no relocatable device code, and are spared nvlink. */
static bool needs_device_link(Driver *driver, Strings objects) {
    if (given(driver, OPTION_NO_DEVICE_LINK) || given(driver, OPTION_EMULATE)) return false;
    FOR_EACH (const char *, object, &objects)
        if (holds_relocatable_code(driver, object)) return true;
    FOR_EACH (const char *, name, &driver->options.values[OPTION_LIBRARY]) {
        if (starts_with(name, "cud")) continue; /* the toolkit's own matter only beside the user's */
        FOR_EACH (const char *, folder, &driver->options.values[OPTION_LIBRARY_PATH])
            if (holds_relocatable_code(driver, arena_format(driver_arena(driver), "%s/lib%s.a", folder, name)))
                return true;
    }
    return false;
}

static void add_runtime(Driver *driver, Strings *command) {
    Arena *arena = driver_arena(driver);
    if (given(driver, OPTION_EMULATE))
        vector_push(arena, command, emulator_library(driver));
    else if (option_is(&driver->options, OPTION_CUDART, "shared"))
        vector_push(arena, command, "-lcudart");
    else if (!option_is(&driver->options, OPTION_CUDART, "none"))
        vector_push(arena, command, "-lcudart_static");
    strings_add(arena, command, "-lrt", "-lpthread", "-ldl");
    /* A C compiler named by -ccbin would leave these out. */
    if (!strstr(command->items[0], "++")) strings_add(arena, command, "-lstdc++", "-lm");
}

const char *link_program(Driver *driver, Strings objects) {
    Arena *arena = driver_arena(driver);
    const char *device_object = needs_device_link(driver, objects) ? link_device_code(driver, objects) : NULL;
    const char *program = temporary_path(driver, "program");
    Strings command = host_command(driver);
    strings_add(arena, &command, given(driver, OPTION_SHARED) ? "-shared" : NULL,
                given(driver, OPTION_PROFILE) ? "-pg" : NULL);
    strings_append(arena, &command, driver->options.values[OPTION_XCOMPILER]);
    FOR_EACH (const char *, option, &driver->options.values[OPTION_XLINKER])
        strings_add(arena, &command, starts_with(option, "-Wl,") ? NULL : "-Xlinker", option);
    strings_add(arena, &command, "-Wl,--start-group", device_object);
    strings_append(arena, &command, objects);
    if (given(driver, OPTION_RELOCATABLE_LINK)) {
        vector_push(arena, &command, "-r");
    } else {
        add_libraries(driver, &command);
        add_runtime(driver, &command);
    }
    strings_add(arena, &command, "-Wl,--end-group", "-o", program);
    tool_run(driver, command, NULL);
    return program;
}

const char *make_archive(Driver *driver, Strings objects) {
    Arena *arena = driver_arena(driver);
    const char *archive = temporary_path(driver, "archive.a"),
               *archiver = option_value(&driver->options, OPTION_ARCHIVER);
    Strings command = {0};
    strings_add(arena, &command, archiver ? archiver : "ar", "qcsD");
    strings_append(arena, &command, driver->options.values[OPTION_XARCHIVE]);
    vector_push(arena, &command, archive);
    strings_append(arena, &command, objects);
    tool_run(driver, command, NULL);
    return archive;
}
