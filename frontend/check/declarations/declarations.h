/* Declarations: from their syntax to the entities that they declare. */
#pragma once

#include "frontend/check/names/names.h"
#include "frontend/check/tree.h"

/* Specifiers and declarators: specifiers.c, declarator.c */

typedef struct {
    CType *type;    /* NULL for a constructor and its kin */
    uint32_t flags; /* the outline's DECLARED_ flags, and those below */
    Attributes attributes;
    uint32_t type_alignment; /* of an aligned typedef */
    const Syntax *tag;       /* the class or enumeration among them */
    const Token *begin;
} Specifiers;

enum {
    DECLARED_EXPLICIT = 1 << 24,
    DECLARED_MUTABLE = 1 << 25,
    DECLARED_REGISTER = 1 << 26,
    DECLARED_GRID_CONSTANT = 1 << 27,
    DECLARED_RESTRICT = 1 << 28,
    DECLARED_ROUTINE = 1 << 29, /* the declarator is that of a function, whose promise is no part of its type here */
};

typedef struct {
    CType *type;
    const Syntax *name; /* NULL if it is abstract */
    uint32_t flags;
    Attributes attributes;
    Scope *parameter_scope; /* of the function that it declares */
    Objects parameters;
} Declarator;

/* `syntax` is specifiers or modifiers, or NULL. */
Specifiers read_specifiers(Checker *checker, Scope *scope, const Syntax *syntax);
/* Adds a storage class, an attribute or a qualifier; the last is returned instead. */
unsigned read_modifier(Checker *checker, Scope *scope, const Syntax *syntax, uint32_t *flags, Attributes *attributes);

/* The outline would take a function with `__attribute__((device))` or one of its kin for the host's. */
void refuse_space_attributes(Checker *checker, TokenRange tokens);

/* `syntax` may be NULL. */
Declarator read_declarator(Checker *checker, Scope *scope, const Specifiers *specifiers, const Syntax *syntax);
/* Makes `declarator` a function returning its present type; `list` is a parameter list, or NULL for none. */
void apply_parameters(Checker *checker, Scope *scope, Declarator *declarator, const Syntax *list);
const Syntax *declarator_name(const Syntax *declarator);
bool declares_function(const Syntax *declarator);
/* The `...` of a parameter that is a pack, or NULL. */
const Token *pack_ellipsis(const Syntax *parameter);
Declarator read_parameter(Checker *checker, Scope *scope, const Syntax *parameter);

Declarator read_described(Checker *checker, Scope *scope, const Syntax *descriptor);
static inline CType *read_type_descriptor(Checker *checker, Scope *scope, const Syntax *syntax) {
    return read_described(checker, scope, syntax).type;
}
CType *read_type(Checker *checker, Scope *scope, TokenRange tokens);

/* Classes and enumerations: tag.c, special.c */

/* `stands_alone` is for `struct S;`, which declares S even if an outer scope has one. */
CType *read_tag(Checker *checker, Scope *scope, const Syntax *syntax, bool stands_alone);
Record *new_record(Checker *checker, Scope *scope, Name *name, const Token *token);

/* Makes the members of a class available to lookup. Returns false if it has no definition. */
bool declare_members(Checker *checker, Record *record);

/* Finds out which special members are trivial, and fills the virtual table's slots. Part of layout. */
void classify_special_members(Checker *checker, Record *record);
/* The constructors, assignment operators or destructor, with those that the language declares itself. */
Entities special_members(Checker *checker, Record *record, Name *name);
/* The one that is declared, or else the implicit one. */
Entities destructors(Checker *checker, const Record *record);
/* Declares the `==` that comes with a `<=>` defaulted in its class, unless the class has one of its own. */
void declare_implied_equality(Checker *checker, const Routine *ordering);
/* Of two functions with one name. */
bool have_same_signature(const Routine *one, const Routine *other);
/* TOKEN_AMPERSAND for a copy constructor or assignment, TOKEN_AND for one that moves, else TOKEN_END. */
TokenKind copy_kind(const Routine *routine);

/* What special members do without being told: members.c. Each gives NULL if there is nothing to do. */

/* What runs before a constructor's body or after a destructor's, or is a defaulted assignment. */
Expression *implicit_steps(Checker *checker, Routine *routine);
/* What a defaulted assignment or comparison returns. */
Expression *defaulted_result(Checker *checker, Routine *routine);
/* Constructs a class through a constructor that it inherits, given the call that constructs the base. */
Expression *construct_from_base(Checker *checker, CType *type, Expression *base);

/* Virtual functions: virtual.c */

enum { DISTANCE_TO_WHOLE, FIRST_VIRTUAL_SLOT };

/* The first polymorphic base, which lies at the start; or NULL. */
const Record *primary_base(const Record *record);
void assign_virtual_slots(Checker *checker, Record *record);
bool is_abstract(Checker *checker, Record *record);
void make_virtual_tables(Checker *checker, Record *record);
/* Stores the addresses of the class's tables in the object that `self` points at. NULL if it has none. */
Expression *install_virtual_tables(Checker *checker, Record *record, Object *self, Location location);
Expression *virtual_table_entry(Checker *checker, Expression *self, uint32_t index, CType *type);

/* Functions: function.c */

/* `item` is an init_declarator or a special_declarator. The function is not entered in any scope. */
Routine *read_routine(Checker *checker, Scope *scope, const Specifiers *specifiers, const Syntax *item);
Routine *new_routine(Checker *checker, Scope *owner, Name *name, const Token *token, const Declarator *declarator);
/* Enters the function in its scope, or merges it with an earlier declaration, which is then returned. */
Routine *declare_routine(Checker *checker, Routine *routine);

/* Finds and checks the body, unless that is done or under way. Returns whether there is one. */
bool define_routine(Checker *checker, Routine *routine);
/* Whether the file or the device headers give it a body. Checks nothing. */
bool has_definition(Checker *checker, Routine *routine);
/* A specialization may be a device function even if its template is not. */
bool is_host_only(Checker *checker, Routine *routine);
const char *spell_routine(Checker *checker, const Routine *routine);

/* Whole declarations: declaration.c, variable.c */

void elaborate(Checker *checker, Pending *pending);
/* Rejects or refuses the field's declaration, now that device code names the field. */
void explain_host_field(Checker *checker, const Entity *field);
/* For sizeof and decltype, which may call a host function. Returns what this adds to its scope. */
Entities parse_host_function(Checker *checker, const Entity *known);
/* As look_up_here; within sizeof and its kin, the host functions among the finds are parsed too. */
Entities look_up_with_host_functions(Checker *checker, Scope *scope, Query query);

/* The specifiers of a declaration, and its first declarator or NULL. */
Specifiers begin_declaration(Checker *checker, Scope *scope, const Syntax *declaration, const Syntax **first);
/* Declares a typedef, a function or a variable, and returns the last with its initializer still unchecked. */
Object *declare_item(Checker *checker, Scope *scope, const Specifiers *specifiers, const Syntax *item);
bool is_anonymous_record(const Specifiers *specifiers);
/* Rejects a name that the block already has. */
void require_fresh_name(Checker *checker, const Scope *scope, const Token *name);
/* Handles using, namespace aliases and static_assert. The tokens exclude the semicolon. */
void declare_by_keyword(Checker *checker, Scope *scope, TokenRange tokens);

Object *new_object(Checker *checker, Name *name, CType *type, Location location);
Object *read_object(Checker *checker, Scope *scope, const Specifiers *specifiers, const Syntax *item);
/* Enters the variable in the scope, or merges it with an earlier declaration, which is then returned. */
Object *declare_object(Checker *checker, Scope *scope, Object *object);
/* Checks the initializer, unless that is done or under way; this settles `auto` and the length of an array. */
void check_initializer(Checker *checker, Object *object);
/* Gives a local variable this initializer, as if it were written after `=`. */
void initialize_with(Checker *checker, Object *object, Expression *value);

/* Declares the members of an anonymous union variable. */
void declare_anonymous_members(Checker *checker, Scope *scope, Expression *object, const Token *token);
/* The type that `declared`, which mentions auto, takes from this initializer. */
CType *deduce_auto(Checker *checker, CType *declared, Expression *initializer);
