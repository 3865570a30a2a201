/* Finding, entering and leaving files. A file is read from disk once, and skipped when its guard is defined. */
#include <errno.h>
#include <sys/stat.h>

#include "frontend/preprocess/preprocessor.h"
#include "support/system/file.h"

typedef struct {
    const char *name;
    bool quoted;
    Location location;
    uint32_t next_directory; /* the one after that in which it was found */
} Header;

/* A carriage return with no newline after it ends a line too. */
static const char *mend_line_ends(Arena *arena, const char *text, size_t length) {
    char *copy = NULL;
    for (const char *at = text; (at = memchr(at, '\r', (size_t)(text + length - at))); at++) {
        if (at[1] == '\n') continue;
        if (!copy) copy = arena_string(arena, text, length);
        copy[at - text] = '\n';
    }
    return copy ? copy : text;
}

/* Without a byte-order mark, it shows by the zero half of its first character. */
static bool is_utf16(const char *text, size_t length) {
    return length >= 2 &&
           (!text[0] != !text[1] || memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0);
}

static void set_text(Preprocessor *preprocessor, File *file, const char *text, size_t length, Location location) {
    if (is_utf16(text, length))
        fail(preprocessor->context, location, "'%s' is in UTF-16; save it as UTF-8", file->path);
    size_t mark_length = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    file->text = mend_line_ends(&preprocessor->context->arena, text, length) + mark_length;
    file->length = (uint32_t)(length - mark_length);
}

static void read_file(Preprocessor *preprocessor, File *file, Location location) {
    size_t length;
    const char *text = file_read(&preprocessor->context->arena, file->path, &length);
    if (!text) fail(preprocessor->context, location, "cannot read '%s': %s", file->path, strerror(errno));
    set_text(preprocessor, file, text, length, location);
}

/* Returns NULL if there is no such file. */
static File *find_file(Preprocessor *preprocessor, const char *directory, size_t directory_length, const char *name) {
    Context *context = preprocessor->context;
    Buffer path = {.arena = &context->arena};
    if (name[0] != '/' && directory_length) {
        buffer_bytes(&path, directory, directory_length);
        if (directory[directory_length - 1] != '/') buffer_char(&path, '/');
    }
    buffer_text(&path, name);
    const Name *key = intern(context, path.items, path.count);
    File *file = map_get_pointer(&preprocessor->files, key);
    if (!file) {
        file = NEW(&context->arena, File);
        map_put_pointer(&context->arena, &preprocessor->files, key, file);
        struct stat status;
        if (stat(key->text, &status) == 0 && S_ISREG(status.st_mode))
            *file = (File){.path = key->text, .identity = hash_mix(status.st_dev, status.st_ino) >> 1};
    }
    return file->path ? file : NULL;
}

static File *find_memory_header(Preprocessor *preprocessor, const Header *header) {
    Context *context = preprocessor->context;
    FOR_EACH (MemoryHeader, memory, &preprocessor->options->headers) {
        if (strcmp(memory.name, header->name) != 0) continue;
        File *file = NEW(&context->arena, File);
        *file = (File){.path = memory.name, .identity = (uintptr_t)memory.name};
        set_text(preprocessor, file, memory.text, strlen(memory.text), header->location);
        return file;
    }
    return NULL;
}

/* Builds often name the system's or the toolkit's headers with -I. They stay the host compiler's all the same. */
static bool is_system_directory(Preprocessor *preprocessor, const char *directory) {
    size_t length = strlen(directory);
    return find_file(preprocessor, directory, length, "crt/host_defines.h") ||
           find_file(preprocessor, directory, length, "cuda_fp16.hpp") || /* pip's runtime has no crt/ */
           find_file(preprocessor, directory, length, "stdc-predef.h") ||
           find_file(preprocessor, directory, length, "thrust/version.h");
}

static bool in_toolkit_header(const Preprocessor *preprocessor) {
    return preprocessor->current->file && preprocessor->current->file->of_toolkit;
}

static bool wants_cccl(const Preprocessor *preprocessor, const char *name) {
    const HostOracle *oracle = preprocessor->options->oracle;
    return oracle && oracle->reads_cccl && (is_cccl_header(name) || starts_with(name, "nv/"));
}

/* CUDA 13 has them in a folder of their own. */
static File *find_cccl_header(Preprocessor *preprocessor, const char *name) {
    HostOracle *oracle = preprocessor->options->oracle;
    const char *folder = oracle->toolkit_headers(oracle);
    File *file =
        find_file(preprocessor, folder, strlen(folder), arena_format(&preprocessor->context->arena, "cccl/%s", name));
    return file ? file : find_file(preprocessor, folder, strlen(folder), name);
}

static File *find_user_header(Preprocessor *preprocessor, Header *header, bool is_next) {
    File *file = find_memory_header(preprocessor, header);
    bool looks_beside = header->quoted && !preprocessor->indexing && !in_toolkit_header(preprocessor);
    if (!file && !is_next && (looks_beside || header->name[0] == '/')) {
        const char *includer = preprocessor->current->source->path, *slash = strrchr(includer, '/');
        file = find_file(preprocessor, includer, slash ? (size_t)(slash + 1 - includer) : 0, header->name);
        if (file && !file->was_read) file->host_form = preprocessor->current->host_form;
    }
    bool is_cccl = !file && wants_cccl(preprocessor, header->name);
    const Strings *directories = &preprocessor->options->directories;
    for (uint32_t i = is_next ? preprocessor->current->next_directory : 0; !file && i < directories->count; i++) {
        const char *directory = directories->items[i];
        file = find_file(preprocessor, directory, strlen(directory), header->name);
        if (file && !is_cccl && is_system_directory(preprocessor, directory)) file = NULL;
        header->next_directory = i + 1;
    }
    if (!file && is_cccl) file = find_cccl_header(preprocessor, header->name);
    /* The toolkit's other headers include <nv/target> too. */
    if (file && is_cccl) file->host_form = starts_with(header->name, "nv/") ? TEXT_WITHHELD : TEXT_EXPANDED;
    return file;
}

/* The few toolkit headers whose device code kcc compiles as it stands. The math libraries bring in one of them. */
static File *find_compiled_toolkit_header(Preprocessor *preprocessor, const char *name) {
    static const char bringing_complex[][10] = {"cuComplex", "cublas", "cufft", "cusparse", "cusolver"};
    HostOracle *oracle = preprocessor->options->oracle;
    if (!oracle || preprocessor->options->for_host) return NULL;
    const char *compiled = NULL;
    bool is_small_float = starts_with(name, "cuda_fp") && !library_has_header(name);
    if (is_small_float || starts_with(name, "nv/") ||
        (starts_with(name, "curand") && (strstr(name, "_kernel.h") || in_toolkit_header(preprocessor))))
        compiled = name;
    for (size_t i = 0; i < COUNT_OF(bringing_complex); i++)
        if (starts_with(name, bringing_complex[i])) compiled = "cuComplex.h";
    const char *directory = compiled ? oracle->toolkit_headers(oracle) : NULL;
    File *file = directory ? find_file(preprocessor, directory, strlen(directory), compiled) : NULL;
    if (file) file->of_toolkit = true;
    return file;
}

static Header read_header_name(Preprocessor *preprocessor) {
    Context *context = preprocessor->context;
    Buffer name = {.arena = &context->arena};
    Token token;
    if (preprocessor->frames.count > preprocessor->frame_floor ||
        !lexer_header_name(&preprocessor->current->lexer, &token))
        next_expanded(preprocessor, &token);
    Header header = {.quoted = token.kind == TOKEN_STRING && token.text[0] == '"', .location = token.location};
    if (token.kind == TOKEN_STRING) {
        buffer_bytes(&name, token.text + 1, token.length - 2);
    } else if (token.kind == TOKEN_LESS) {
        while (next_expanded(preprocessor, &token), token.kind != TOKEN_GREATER && token.kind != TOKEN_END)
            buffer_bytes(&name, token_text(&token), token.length);
    }
    if (!name.count || token.kind == TOKEN_END)
        fail(context, header.location, "expected \"file\" or <file> to include");
    header.name = buffer_string(&name);
    const char *slash = header.name[0] == '/' ? strrchr(header.name, '/') : NULL;
    if (slash && is_system_directory(preprocessor,
                                     arena_string(&context->arena, header.name, (size_t)(slash + 1 - header.name))))
        header = (Header){.name = slash + 1, .location = header.location};
    return header;
}

void enter_source(Preprocessor *preprocessor, Source *source, uint32_t begin, uint32_t end) {
    Inclusion inclusion = {.lexer = lexer_open(preprocessor->context, source, begin, end),
                           .source = source,
                           .condition_floor = preprocessor->conditionals.count,
                           .copied = source->text + begin};
    vector_push(&preprocessor->context->arena, &preprocessor->inclusions, inclusion);
    preprocessor->current = &vector_last(&preprocessor->inclusions);
}

static void enter_file(Preprocessor *preprocessor, File *file, Location from) {
    Context *context = preprocessor->context;
    if (preprocessor->inclusions.count > INCLUDE_DEPTH_LIMIT)
        fail(context, from, "#include nests deeper than the limit of %d files", INCLUDE_DEPTH_LIMIT);
    if (++preprocessor->include_count > INCLUDE_COUNT_LIMIT)
        fail(context, from, "more than the limit of %d files are included", INCLUDE_COUNT_LIMIT);
    if (!file->text) read_file(preprocessor, file, from);
    if (!file->was_read && !file->of_toolkit && file->host_form == TEXT_AS_WRITTEN)
        vector_push(&context->arena, &preprocessor->unit.files, file->path);
    Source *source = source_add(context, file->path, file->text, file->length);
    source->included_from = file->was_read ? 0 : from;
    source->built_in = file->of_toolkit;
    file->was_read = true;
    enter_source(preprocessor, source, 0, file->length);
    preprocessor->current->file = file;
    preprocessor->current->host_form = file->host_form;
    if (preprocessor->indexing) {
        mark_once_only(preprocessor);
        return;
    }
    Lexer ahead = preprocessor->current->lexer;
    lexer_next(&ahead, &(Token){0});
    preprocessor->current->first_token = ahead.token_start;
}

void enter_main_file(Preprocessor *preprocessor) {
    Context *context = preprocessor->context;
    const PreprocessOptions *options = preprocessor->options;
    File *file = NEW(&context->arena, File);
    file->path = options->path;
    if (options->text) set_text(preprocessor, file, options->text, strlen(options->text), 0);
    enter_file(preprocessor, file, 0);
    host_mark_line(preprocessor, MARK_PLAIN);
    if (!options->definitions) return;
    Source *source = source_add(context, "<command line>", options->definitions, strlen(options->definitions));
    enter_source(preprocessor, source, 0, source->length);
    host_mark_line(preprocessor, MARK_ENTER);
}

bool leave_file(Preprocessor *preprocessor) {
    const Inclusion *left = preprocessor->current;
    if (preprocessor->conditionals.count > left->condition_floor)
        fail(preprocessor->context, vector_last(&preprocessor->conditionals).location,
             "expected an #endif for this conditional");
    host_copy_up_to(preprocessor, left->lexer.end);
    if (--preprocessor->inclusions.count == 0) return false;
    preprocessor->current--;
    if (!left->file) choose_assert(preprocessor);
    host_mark_line(preprocessor, MARK_RETURN);
    return true;
}

void mark_once_only(Preprocessor *preprocessor) {
    const File *file = preprocessor->current->file;
    if (file)
        map_put(&preprocessor->context->arena, &preprocessor->once_only, file->identity, preprocessor->current->source);
}

bool has_include(Preprocessor *preprocessor, bool is_next) {
    Header header = read_header_name(preprocessor);
    return find_user_header(preprocessor, &header, is_next) || system_header_exists(preprocessor, header.name);
}

void run_include(Preprocessor *preprocessor, bool is_next) {
    Header header = read_header_name(preprocessor);
    for (Token rest = {.kind = TOKEN_STRAY}; rest.kind != TOKEN_END;) next_unexpanded(preprocessor, &rest);
    preprocessor->current->lexer.in_directive = false;

    File *file = find_user_header(preprocessor, &header, is_next);
    if (!file) {
        if (!in_toolkit_header(preprocessor) || is_standard_header(header.name) || library_has_header(header.name))
            include_system_header(preprocessor, header.name, header.location);
        if (!(file = find_compiled_toolkit_header(preprocessor, header.name))) return;
    }
    if (preprocessor->indexing)
        vector_push(&preprocessor->context->arena, &preprocessor->indexing->edges,
                    (IncludeEdge){preprocessor->current->file, file});
    if (file->host_form == TEXT_WITHHELD && !file->was_read && preprocessor->current->host_form != TEXT_WITHHELD)
        host_replace_with_system_include(preprocessor, header.name);
    else
        host_drop_directive(preprocessor);
    if (file->guard && find_macro(preprocessor, file->guard)) return;
    const Source *earlier = map_get(&preprocessor->once_only, file->identity);
    if (earlier) {
        vector_push(&preprocessor->context->arena, &preprocessor->unit.kept_out, earlier);
        return;
    }
    enter_file(preprocessor, file, header.location);
    preprocessor->current->next_directory = header.next_directory;
    host_mark_line(preprocessor, MARK_ENTER);
}
