/* What to say of a name that is not declared. */
#include <strings.h>

#include "frontend/check/expressions/expressions.h"
#include "frontend/check/names/names.h"
#include "frontend/check/types/types.h"

enum { SHORTEST_GUESSED = 3, LONGEST_GUESSED = 48 };

typedef struct {
    Checker *checker;
    const Scope *innermost;
    bool looks_outwards;
} Search;

static bool is_known(const Search *search, const Name *name) {
    for (const Scope *scope = search->innermost; scope; scope = search->looks_outwards ? scope->parent : NULL) {
        Pendings pendings = pending_in(scope, name);
        bool is_hosts = pendings.count && !scope->parent &&
                        is_system_token(search->checker, pendings.items[0]->declaration->tokens.begin);
        if (!is_hosts && (declared_in(scope, name).count || pendings.count)) return true;
        if (scope->library_path && library_declares(search->checker->unit->library, scope->library_path, name))
            return true;
    }
    return search->looks_outwards && (is_primitive_word(name->keyword) || is_coordinate(name));
}

/* The name with `removed` characters at `at` replaced by `added`, if that is known. */
static const Name *try_edit(const Search *search, const Name *name, int at, int removed, const char *added) {
    char text[LONGEST_GUESSED + sizeof "_sync"];
    memcpy(text, name->text, at);
    stpcpy(stpcpy(text + at, added), name->text + at + removed);
    const Name *edited = intern_string(search->checker->context, text);
    return edited != name && is_known(search, edited) ? edited : NULL;
}

/* One character added, dropped or changed, or two swapped. */
static const Name *find_by_editing(const Search *search, const Name *name) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const char *text = name->text;
    int length = (int)name->length;
    const Name *found = try_edit(search, name, length, 0, "_sync"); /* the warp functions that CUDA has dropped */
    for (int at = length; at >= 0 && !found; at--) {
        if (at + 1 < length) found = try_edit(search, name, at, 2, (char[]){text[at + 1], text[at], 0});
        if (at < length && !found) found = try_edit(search, name, at, 1, "");
        for (const char *letter = letters; *letter && !found; letter++)
            for (int removed = 0; removed <= (at < length) && !found; removed++)
                found = try_edit(search, name, at, removed, (char[]){*letter, 0});
    }
    return found;
}

static const Name *find_in_other_case(const Search *search, const Name *name) {
    const NameTable *names = &search->checker->context->names;
    for (uint32_t i = 0; i < names->capacity; i++) {
        const Name *other = names->slots[i];
        if (other && other != name && strcasecmp(other->text, name->text) == 0 && is_known(search, other)) return other;
    }
    return NULL;
}

const char *suggest_name(Checker *checker, const Scope *innermost, const Name *name, bool looks_outwards) {
    if (checker->attempt || name->length < SHORTEST_GUESSED || name->length > LONGEST_GUESSED) return "";
    Search search = {checker, innermost, looks_outwards};
    const Name *found = find_in_other_case(&search, name);
    if (!found) found = find_by_editing(&search, name);
    return found ? arena_format(checker->arena, "; did you mean '%s'?", found->text) : "";
}

/* As std::complex<float> is, and std::make_signed_t<T> or std::is_pod<T>::value is not. */
static bool is_standard_class(const Checker *checker, const NameUse *use) {
    const char *suffix = strrchr(use->name->text, '_');
    if (!use->qualifier || !use->qualifier->name || !name_is(use->qualifier->name, "std") ||
        use->end->kind != TOKEN_LESS)
        return false;
    const Token *after =
        is_library_token(checker, use->end) ? NULL : skip_template_brackets(use->end, checker->unit->tokens.end);
    return after && after->kind != TOKEN_SCOPE && !(suffix && (strcmp(suffix, "_t") == 0 || strcmp(suffix, "_v") == 0));
}

/* The toolkit has more names than the device library does. */
static bool may_be_toolkits(const NameUse *use) {
    const char *text = use->name->text;
    return use->qualifier || use->end->kind == TOKEN_LEFT_PAREN || use->end->kind == TOKEN_LESS || text[0] == '_' ||
           strncasecmp(text, "cu", 2) == 0 || strncasecmp(text, "nv", 2) == 0;
}

void reject_undeclared(Checker *checker, const NameUse *use) {
    pass_over_if_distrusted(checker, use->name);
    if (may_be_toolkits(use)) excuse_unused_code(checker);
    bool is_member = use->qualifier && use->qualifier->record;
    checker->missing_name = is_member || is_standard_class(checker, use) ? NULL : use->name;
    Location location = use->token->location;
    const char *text = spell_range(checker, (TokenRange){use->begin, use->end});
    const char *header = library_missing_header(checker->unit->library, use->name);

    if (is_member)
        reject(checker, location, "'%s' has no member named '%s'", spell_type(checker, use->qualifier->record->type),
               use->name->text);
    if (header && !(use->qualifier && checker->system.begin))
        reject(checker, location, "'%s' is not declared; it needs #include <%s>", text, header);
    if (use->qualifier && use->qualifier->name && name_is(use->qualifier->name, "std") && !checker->system.begin)
        refuse(checker, location, "'%s', of the host's standard library", text);
    /* A header that only the host compiler reads may declare it, so nvcc may yet accept the program. */
    if (!checker->attempt && (checker->system.begin ? may_be_toolkits(use) : checker->unit->system_includes.count))
        checker->context->unsupported = true;
    const char *hint = suggest_name(checker, use->qualifier ? use->qualifier : use->scope, use->name, !use->qualifier);
    if (!*hint && use->end->kind == TOKEN_LEFT_PAREN && !checker->system.begin)
        hint = " for device code, which cannot call the functions of the host's libraries";
    reject(checker, location, "'%s' is not declared%s", text, hint);
}
