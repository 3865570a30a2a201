/* What declarations declare: types, variables, functions, templates, and the scopes that hold them. */
#pragma once

#include "frontend/parse/syntax.h"
#include "frontend/split/outline.h"
#include "support/map.h"

typedef struct CType CType;
typedef struct Entity Entity;
typedef struct Expression Expression;
typedef struct Label Label;
typedef struct Object Object;
typedef struct Record Record;
typedef struct Routine Routine;
typedef struct Statement Statement;
typedef struct Template Template;

typedef VECTOR(CType *) CTypes;
typedef VECTOR(Entity *) Entities;
typedef VECTOR(Expression *) Expressions;
typedef VECTOR(Object *) Objects;
typedef VECTOR(Routine *) Routines;

/* Most things are worked out on demand, once. */
typedef enum { NOT_STARTED, UNDER_WAY, DONE } Progress;

/* Tokens that are read later, in the scope where they were written. */
typedef struct {
    TokenRange tokens;
    Scope *scope;
} Deferred;

/* Template arguments */

typedef enum {
    ARGUMENT_NONE, /* not deduced yet */
    ARGUMENT_TYPE,
    ARGUMENT_VALUE,
    ARGUMENT_TEMPLATE,
    ARGUMENT_PACK,
    ARGUMENT_PARAMETER, /* stands for the value or template parameter numbered `value` */
    ARGUMENT_DEPENDENT, /* computed from parameters, so nothing can be deduced from it */
} ArgumentKind;

typedef VECTOR(struct Argument) Arguments;

typedef struct Argument {
    ArgumentKind kind;
    bool expands;                  /* is a pattern followed by `...` */
    bool is_written, is_pack_slot; /* during deduction */
    CType *type;
    uint64_t value; /* for an overloaded function, its expression until the parameter's type is known */
    Template *generic;
    Arguments pack;
} Argument;

/* Types. They are interned: equal types are one pointer. */

typedef enum {
#define BASIC_TYPE(kind, spelling, mangling, size, is_signed) CTYPE_##kind,
#include "frontend/check/types/basic.def"
#undef BASIC_TYPE
    CTYPE_BASIC_COUNT,
    CTYPE_ENUM = CTYPE_BASIC_COUNT,
    CTYPE_RECORD,
    CTYPE_MEMBER_POINTER,
    CTYPE_POINTER,
    CTYPE_REFERENCE,
    CTYPE_RVALUE_REFERENCE,
    CTYPE_ARRAY,
    CTYPE_FUNCTION,
    /* These occur only in the patterns that template arguments are deduced from. */
    CTYPE_PARAMETER,
    CTYPE_INSTANCE, /* of a class template, with dependent arguments */
    CTYPE_EXPANSION,
} CTypeKind;

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2 };
#define UNKNOWN_LENGTH UINT64_MAX

typedef struct {
    CTypes parameters;
    bool is_variadic, is_noexcept;
    uint8_t promise_parameter; /* in a pattern with `noexcept(B)`: the number of B, from 1 */
    uint8_t qualifiers;        /* of a member function's object */
    TokenKind reference;       /* its ref-qualifier, or TOKEN_END */
} Prototype;

/* The name of a class or an enumeration. */
typedef struct {
    Name *name;   /* an unnamed one borrows its typedef's */
    Scope *scope; /* that holds it */
    Scope *members;
    const Token *token;
    uint32_t number; /* tells local and unnamed ones apart */
    bool is_scoped;  /* enum class */
    bool is_fixed;   /* an enumeration whose underlying type is written */
    bool promotes_to_int;
    Entities enumerators;
} Tag;

struct CType {
    CTypeKind kind;
    uint8_t qualifiers; /* an array has its element's */
    bool is_dependent;
    CType *bare;   /* without qualifiers */
    CType *target; /* what is pointed to, the element, the result, or an enumeration's underlying type */
    union {
        uint64_t length; /* of an array */
        uint64_t index;  /* of a template parameter */
        const Prototype *prototype;
    };
    /* An instance's template and then its arguments; an array's dependent length; a member pointer's class. */
    const Arguments *arguments;
    Tag *tag;
    Record *record;
    CType *derived, *sibling; /* the types made from this one */
};

/* Classes */

typedef struct Field {
    Name *name; /* NULL for an anonymous member or a padding bit-field */
    CType *type;
    Record *record;
    struct Field *holder; /* the anonymous member whose type `record` is */
    Location location;
    uint64_t offset;
    uint32_t alignment;
    uint8_t bit_offset, bit_width; /* the bits are counted from `offset`, and may reach into the next unit */
    bool is_bit_field, is_mutable, is_packed, may_overlap;
    TokenKind access;
    Deferred initializer;
    Object *original; /* in a closure: the variable that this is a plain copy of, or refers to */
} Field;

typedef struct {
    CType *type;
    uint64_t offset;
    TokenKind access;
    bool is_dependent; /* was named through a template parameter, so unqualified lookup passes it by */
} Base;

typedef struct {
    Object *object;
    Field *field;
    bool copies_pointee; /* [*this] */
} Capture;

typedef struct {
    VECTOR(Capture) captures;
    const Syntax *declarator; /* NULL if the lambda has no parameter list */
    const Token *body;
    Routine *as_function;
    Routines static_instances; /* the same, for a generic lambda */
    bool is_generic, may_capture;
    bool is_extended; /* written in a host function */
} Closure;

typedef struct {
    Object *object;
    uint64_t offset; /* of the pointer to it */
} VirtualTable;

enum { HOST_COPIES = 1, HOST_ASSIGNS = 2, HOST_DESTROYS = 4 };

struct Record {
    Tag tag;
    CType *type;
    const Syntax *definition; /* its struct_specifier; NULL until one is seen */
    Scope *definition_scope;
    Template *generic;
    Arguments arguments; /* with packs flattened */
    Arguments bound;     /* to the parameters of the definition that was chosen for it */
    Progress declared, laid_out;
    Location first_use;
    bool has_implicit_members;

    VECTOR(struct Pending *) members;
    VECTOR(Base) bases;
    VECTOR(Field *) fields;
    Routines virtuals;           /* the final overrider for each slot */
    VECTOR(VirtualTable) tables; /* made when first needed */
    const Routine *pure_virtual; /* one that the tables have no body for */
    Scope *friends;              /* the functions defined within it, which only argument-dependent lookup finds */
    VECTOR(const Declaration *) friend_declarations;
    Closure *closure;

    uint64_t size;
    uint64_t data_size; /* without the tail padding that a derived class may use */
    uint32_t alignment;
    bool is_union, is_packed, is_empty, is_polymorphic, is_aggregate, is_plain;
    bool has_constructors, has_private_fields;
    bool has_template_constructors, has_template_assignments; /* that might be chosen for a copy */
    bool constructs_trivially, copies_trivially, assigns_trivially, destroys_trivially;
    uint8_t host_parts; /* HOST_...: what is trivial on the device only, as the function for it is the host's */
};

/* Variables */

typedef enum { STORAGE_AUTOMATIC, STORAGE_HOST, STORAGE_DEVICE, STORAGE_CONSTANT, STORAGE_SHARED } Storage;

struct Object {
    Name *name; /* NULL for a temporary */
    CType *type;
    Scope *scope;
    const Token *token;
    Location location;
    Storage storage;
    uint32_t alignment; /* if more than its type's is asked for */
    bool is_constexpr, is_extern, is_static, is_inline, is_extern_c, is_managed, is_restrict, is_register;
    bool is_parameter, is_grid_constant, is_address_taken;
    Routine *routine;    /* whose local it is */
    Arguments arguments; /* of a variable template's instance */

    const Syntax *initializer_syntax;
    Scope *initializer_scope;
    Expression *initializer;
    Expression *destruction;
    Object *outer_live;
    CType *bound_type;  /* what decltype gives, if it is a structured binding */
    TokenRange written; /* its specifiers and declarator */
    TokenRange default_argument;

    Progress checked, evaluated;
    uint8_t *constant; /* its bytes, if its initializer is a constant expression */
    uint64_t address;  /* as constant expressions see it; 0 until they do */
    struct Home *home; /* lowering's */
};

/* Functions */

typedef struct {
    uint32_t alignment;
    bool is_packed, is_noinline, is_always_inline, may_overlap;
    TokenRange launch_bounds, register_limit, cluster_size, constraint;
    const Token *exceptions; /* noexcept or throw */
    const Token *operation;  /* the string in __kcc_operation */
} Attributes;

typedef enum { ROUTINE_ORDINARY, ROUTINE_CONSTRUCTOR, ROUTINE_DESTRUCTOR, ROUTINE_CONVERSION } RoutineKind;

struct Routine {
    Name *name;
    CType *type;
    Scope *scope; /* that it is a member of */
    const Token *token;
    RoutineKind kind;
    Record *record;
    Attributes attributes;
    bool has_self; /* a non-static member */
    bool is_kernel, is_host_only, is_also_host, is_constexpr, is_static, is_inline, is_extern_c, is_explicit;
    bool is_deleted, is_defaulted, is_implicit, is_virtual, is_pure;
    bool has_unknown_result;   /* as an error has kept it from being deduced */
    bool is_used;              /* outside sizeof and its kin */
    bool is_explicit_instance; /* that other files may call */
    uint32_t virtual_slot;
    Routine *forwards_to; /* a thunk has no body: it calls this, with `this` moved back by the distance */
    uint64_t self_distance;
    uint32_t order; /* in which functions were declared or instantiated */

    Template *generic;
    Arguments arguments;   /* one for each template parameter */
    const char *link_name; /* if the host compiler chose it */

    VECTOR(Deferred) default_arguments;
    Scope *parameter_scope;
    Objects parameters, locals;
    Object *self;
    TokenRange member_initializers;
    const Token *body_brace;

    bool has_searched; /* for a definition that stands apart */
    Progress defined;
    Location first_use;
    const Routine *first_user;
    Object *named_result; /* the local variable that every return names, and that is built in the result's place */
    Statement *body;
    uint64_t address;         /* as constant expressions see it; 0 until they do */
    struct Function *lowered; /* lowering's */
};

/* Templates. Each is parsed once, with placeholders for its parameters, and checked again for each instance. */

typedef struct {
    const Token *token; /* its first */
    Name *name;
    ArgumentKind kind; /* type, value or template */
    bool is_pack;
    const Syntax *declaration; /* of a value parameter */
    TokenRange constraint;     /* the concept that stands for `class` */
    TokenRange default_argument;
    const Template *default_owner; /* the declaration that gives it, and whose names it uses */
} TemplateParameter;

typedef enum { TEMPLATE_CLASS, TEMPLATE_ALIAS, TEMPLATE_VARIABLE, TEMPLATE_CONCEPT, TEMPLATE_FUNCTION } TemplateKind;

struct Template {
    TemplateKind kind;
    Entity *entity;
    Scope *scope; /* around its parameters */
    VECTOR(TemplateParameter) parameters;
    TokenRange constraint; /* its requires-clause, or a concept's definition */
    const Syntax *syntax;
    Routine *pattern;            /* a function's declaration, in terms of placeholders */
    Arguments specialized_for;   /* a specialization's arguments, in terms of placeholders */
    const Token *less, *greater; /* around those arguments */
    Scope *argument_scope;       /* where they are looked up, if that is outside the template's namespace */
    bool is_read;                /* whether they are */
    Template *definition;        /* the declaration of a class or variable template that defines it */
    VECTOR(Template *) specializations;
    bool has_searched; /* for declarations that stand apart */
    bool is_guide;
    Outline class_members; /* whose types a constructor's guide may name */
    Record *closure;       /* whose call operator it is */
    Map instances;
};

/* Names */

typedef enum {
    ENTITY_OBJECT,
    ENTITY_FIELD,
    ENTITY_HOST_FIELD, /* a pointer to something that only the host knows */
    ENTITY_ROUTINE,
    ENTITY_HOST_ROUTINE, /* known by name alone */
    ENTITY_VALUE,        /* an enumerator, a template's value argument, or a name for part of a local variable */
    ENTITY_TYPE,
    ENTITY_TEMPLATE,
    ENTITY_NAMESPACE,
    ENTITY_PACK,
    ENTITY_PLACEHOLDER, /* a value or template parameter that has no argument yet */
} EntityKind;

struct Entity {
    EntityKind kind;
    bool is_tag, is_library, is_template_parameter;
    bool is_placeholder_pack, stands_for_many;
    bool is_type_pack;  /* a pack of types, or the placeholder for a template: either way, it starts a type */
    uint32_t alignment; /* that a typedef asks for */
    Name *name;
    const Token *token; /* it is visible from here on */
    union {
        void *meaning;
        Object *object;
        Field *field;
        Routine *routine;
        Expression *value;
        CType *type;
        Template *generic;
        Scope *members;
        Entities *elements;
        Argument *placeholder;
        struct Pending *pending; /* of a host function or field */
    };
    const Record *owner; /* of a member */
    TokenKind access;
    const Routine *user; /* whose local it is, if it names part of one */
    Entity *pack;        /* that it is the current element of, during an expansion */
};

/* A declaration that has been outlined, and is parsed when one of its names is first looked up. */
typedef struct Pending {
    const Declaration *declaration;
    Scope *scope;
    Progress progress;
    bool is_parsed;   /* a host function, after all */
    TokenKind access; /* of a member */
    VECTOR(Field *) fields;
} Pending;

typedef VECTOR(Pending *) Pendings;

typedef enum {
    SCOPE_NAMESPACE,
    SCOPE_CLASS,
    SCOPE_ENUM,
    SCOPE_TEMPLATE, /* binds template parameters, or the current elements of packs */
    SCOPE_BLOCK,
} ScopeKind;

typedef struct {
    Scope *members;
    const Token *token;
    bool is_inline; /* an inline or unnamed namespace, whose members count as its parent's */
} Directive;

struct Scope {
    ScopeKind kind;
    Scope *parent;
    Scope *next_searched; /* if set, the blocks between this one and that are empty */
    Map names;
    VECTOR(Directive) directives;
    Name *name;               /* of a namespace */
    const char *library_path; /* of a namespace that the device headers have too */
    Record *record;
    Object *self;     /* what `this` means from here inwards */
    Routine *routine; /* whose parameters it holds */
};
