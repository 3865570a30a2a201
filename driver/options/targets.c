/* Turns architecture options into targets. One that is too old stands for the default. */
#include "driver/options/targets.h"

#include <stdlib.h>

typedef struct {
    Context *context;
    HostOracle *oracle;
    Targets targets;
    const char *too_old; /* the first such name */
} Planner;

typedef struct {
    Architecture architecture;
    bool is_real;
} Code;

const char *architecture_name(Arena *arena, const char *prefix, Architecture architecture) {
    return arena_format(arena, "%s%u%.1s", prefix, architecture.number, (char[]){architecture.suffix, 0});
}

static uint32_t runtime_version(const Planner *planner) {
    return planner->oracle->runtime_version(planner->oracle);
}

static uint32_t oldest_architecture(const Planner *planner) {
    return next_architecture(runtime_version(planner), 0);
}

/* The toolkit is sought only for an architecture that the newest one lacks. */
static bool is_known(const Planner *planner, uint32_t number) {
    return number && (next_architecture(DEFAULT_RUNTIME_VERSION, number - 1) == number ||
                      next_architecture(runtime_version(planner), number - 1) == number);
}

static Code parse_code(Planner *planner, const char *name) {
    Code code = {.is_real = starts_with(name, "sm_")};
    char *end = NULL;
    if (code.is_real || starts_with(name, "compute_") || starts_with(name, "lto_")) {
        code.is_real |= starts_with(name, "lto_");
        code.architecture.number = (uint32_t)strtoul(strchr(name, '_') + 1, &end, 10);
        if (*end == 'a' || *end == 'f') code.architecture.suffix = *end++;
    }
    uint32_t number = code.architecture.number;
    bool exists = is_known(planner, number), is_old = !exists && number >= 10 && number < oldest_architecture(planner);
    if (!end || *end || (!exists && !is_old) || (code.architecture.suffix && number < 90))
        fail(planner->context, 0, "there is no GPU architecture '%s'; kcc --list-gpu-code lists them", name);
    if (is_old && !planner->too_old) planner->too_old = name;
    return code;
}

static Target *target_for(Planner *planner, Architecture architecture) {
    Targets *targets = &planner->targets;
    uint32_t i = 0;
    while (i < targets->count && targets->items[i].architecture.number <= architecture.number) {
        if (same_architecture(targets->items[i].architecture, architecture)) return &targets->items[i];
        i++;
    }
    vector_push(&planner->context->arena, targets, (Target){0});
    memmove(&targets->items[i + 1], &targets->items[i], (targets->count - 1 - i) * sizeof(Target));
    targets->items[i] = (Target){.architecture = architecture};
    return &targets->items[i];
}

static bool has_cubin(const Planner *planner, Architecture architecture, bool any_suffix) {
    FOR_EACH (Target, target, &planner->targets)
        FOR_EACH (Architecture, cubin, &target.cubins)
            if (cubin.number == architecture.number && (any_suffix || cubin.suffix == architecture.suffix)) return true;
    return false;
}

static void add_code(Planner *planner, Architecture architecture, Code code) {
    if (code.architecture.number < architecture.number)
        fail(planner->context, 0, "code for architecture %u cannot be made from compute_%u", code.architecture.number,
             architecture.number);
    if (!is_known(planner, code.architecture.number)) return;
    if (!is_known(planner, architecture.number)) architecture.number = oldest_architecture(planner);
    if (code.is_real && has_cubin(planner, code.architecture, false)) return;
    Target *target = target_for(planner, architecture);
    if (code.is_real)
        vector_push(&planner->context->arena, &target->cubins, code.architecture);
    else
        target->embeds_ptx = true;
}

static void add_shorthand(Planner *planner, Code code) {
    add_code(planner, code.architecture, code);
    add_code(planner, code.architecture, (Code){code.architecture, false});
}

static void add_real(Planner *planner, uint32_t number) {
    add_code(planner, (Architecture){number, 0}, (Code){{number, 0}, true});
}

static void add_all(Planner *planner, bool majors_only) {
    Architecture newest = {0};
    FOR_EACH_ARCHITECTURE(number, runtime_version(planner)) {
        if (number % 10 == 0) newest.number = number;
        if (!majors_only || number % 10 == 0 || number == oldest_architecture(planner)) add_real(planner, number);
    }
    add_code(planner, newest, (Code){newest, false});
}

static void add_arch_option(Planner *planner, const char *arch, Strings codes, const char *native) {
    Strings names = {0};
    if (strcmp(arch, "all") == 0 || strcmp(arch, "all-major") == 0) {
        add_all(planner, arch[3]);
    } else if (strcmp(arch, "native") == 0) {
        split_words(&planner->context->arena, native, ", \n", &names);
        if (!names.count)
            report(planner->context, SEVERITY_WARNING, 0, "-arch=native finds no GPU; the default is used");
        FOR_EACH (const char *, name, &names) {
            Code code = parse_code(planner, arena_format(&planner->context->arena, "sm_%s", name));
            add_code(planner, code.architecture, code);
        }
    } else if (!codes.count) {
        add_shorthand(planner, parse_code(planner, arch));
    } else {
        FOR_EACH (const char *, list, &codes) split_words(&planner->context->arena, list, ",[] ", &names);
        FOR_EACH (const char *, name, &names)
            add_code(planner, parse_code(planner, arch).architecture, parse_code(planner, name));
    }
}

/* arch=compute_80,code=[sm_80,compute_80], with the list in brackets, in quotes or bare. */
static void add_gencode(Planner *planner, const char *specification) {
    Strings words = {0}, codes = {0};
    const char *arch = NULL, *key = "";
    char *plain = arena_string(&planner->context->arena, specification, strlen(specification));
    for (char *mark = plain; (mark = strpbrk(mark, "\"'\\"));) *mark = ' ';
    split_words(&planner->context->arena, plain, ",=[] ", &words);
    FOR_EACH (const char *, word, &words) {
        if (strcmp(word, "arch") == 0 || strcmp(word, "code") == 0)
            key = word;
        else if (*key == 'a')
            arch = word;
        else
            vector_push(&planner->context->arena, &codes, word);
    }
    if (!arch || !codes.count)
        fail(planner->context, 0, "-gencode takes arch=compute_NN,code=sm_NN, not '%s'", specification);
    add_arch_option(planner, arch, codes, "");
}

/* The H100's cubin comes from the PTX that the driver would otherwise compile for it. */
static void add_default(Planner *planner, bool is_relocatable) {
    Architecture oldest = {oldest_architecture(planner), 0}, builtin = {BUILTIN_ARCHITECTURE, 0}, source = oldest;
    add_code(planner, oldest, (Code){oldest, false});
    if (is_relocatable) add_real(planner, oldest.number); /* nvcc's device link looks for it */
    FOR_EACH (Target, target, &planner->targets)
        if (target.embeds_ptx && target.architecture.number <= builtin.number && !target.architecture.suffix)
            source = target.architecture;
    if (!has_cubin(planner, builtin, true)) add_code(planner, source, (Code){builtin, true});
}

Targets default_targets(Context *context, HostOracle *oracle, bool is_relocatable) {
    Planner planner = {.context = context, .oracle = oracle};
    add_default(&planner, is_relocatable);
    return planner.targets;
}

Targets targets_from_options(Context *context, HostOracle *oracle, const Options *options, const char *native) {
    Planner planner = {.context = context, .oracle = oracle};
    const char *arch = option_value(options, OPTION_ARCH);
    if (!arch && option_given(options, OPTION_CODE))
        arch = arena_format(&context->arena, "compute_%u", oldest_architecture(&planner));
    if (arch) add_arch_option(&planner, arch, options->values[OPTION_CODE], native);
    FOR_EACH (const char *, specification, &options->values[OPTION_GENCODE]) add_gencode(&planner, specification);
    if (!planner.too_old) return planner.targets;
    if (!option_given(options, OPTION_NO_DEPRECATED_TARGETS)) {
        bool was_strict = context->warnings_are_errors;
        context->warnings_are_errors = false;
        report(context, SEVERITY_WARNING, 0, "%s is too old; compiling for sm_%u and later instead", planner.too_old,
               oldest_architecture(&planner));
        context->warnings_are_errors = was_strict;
    }
    if (planner.targets.count) add_default(&planner, false);
    return planner.targets;
}
