// The grammar of one CUDA C++ declaration, statement or expression. It extends tree-sitter-c.
//
// C++ cannot be parsed from shape alone, so the input is not text: it is the terminals of
// terminals.def, in which names are already told apart by lookup and operators of one
// precedence share a terminal. Bodies and initializers are single terminals, parsed later.
//
// With KCC_READABLE set, terminals keep the spelling that they have here, for test/corpus.

const C = require('tree-sitter-c/grammar');
const fs = require('fs');
const path = require('path');

// The numbers are tree-sitter-c's, whose cast, sizeof and call rules are inherited.
const PREC = {
  ASSIGNMENT: -2, CONDITIONAL: -1, OR: 1, AND: 2, BAR: 3, CARET: 4, AMPERSAND: 5, EQUALITY: 6,
  RELATION: 7, SHIFT: 8, ADD: 9, MULTIPLY: 10, MEMBER_SELECT: 11, PREFIX: 12, POSTFIX: 15, SUBSCRIPT: 17,
};

const BINARY = [
  ['||', PREC.OR], ['&&', PREC.AND], ['|', PREC.BAR], ['^', PREC.CARET], ['&', PREC.AMPERSAND],
  ['==', PREC.EQUALITY], ['<', PREC.RELATION], ['<<', PREC.SHIFT], ['+', PREC.ADD],
  ['*', PREC.MULTIPLY], ['/', PREC.MULTIPLY], ['.*', PREC.MEMBER_SELECT],
];

const commaSep1 = rule => seq(rule, repeat(seq(',', rule)));
const commaSep = rule => optional(commaSep1(rule));
const foldOperator = () => choice(...BINARY.map(([operator]) => operator), ',', '=', '+=');

const cuda = grammar(C, {
  name: 'cuda',
  extras: _ => process.env.KCC_READABLE ? [/\s/] : [],
  supertypes: _ => [],
  inline: $ => [$._full_expression, $._modifier, $._initializer_clause, $._argument],

  // Each of these is `T(x)` or `T()` read as a declarator and as an expression. Dynamic
  // precedence then takes the declaration or the type, which is C++'s own rule.
  conflicts: $ => [
    [$._declarator, $.specifiers],
    [$.specifiers, $.construct_expression],
  ],

  rules: {
    translation_unit: $ => choice(
      seq('@statement', choice($.declaration, $.gnu_asm_expression, $._full_expression)),
      seq('@expression', choice($._full_expression, $.braces)),
      seq('@type', $.type_descriptor),
      seq('@argument', choice($.type_descriptor, $.expression)),
      seq('@parameter', $.parameter_declaration),
      seq('@lambda', $.abstract_function_declarator),
    ),

    // Declarations

    declaration: $ => prec.dynamic(2, choice(
      seq($.specifiers, commaSep($.init_declarator)),
      seq(optional($.modifiers), $.special_declarator),
    )),

    specifiers: $ => seq(repeat($._modifier), choice(
      seq($.primitive_type, repeat(choice($._modifier, $.primitive_type))),
      seq(choice($.type_name, $.struct_specifier), repeat($._modifier)),
    )),
    modifiers: $ => repeat1($._modifier),
    _modifier: $ => choice($.storage_class_specifier, $.type_qualifier, $.attribute_specifier),

    struct_specifier: $ => prec.right(seq(
      '@tag',
      repeat($.attribute_specifier),
      choice(
        seq($.identifier, optional($.bases), optional($.braces)),
        seq(optional($.bases), $.braces),
      ),
    )),

    init_declarator: $ => choice(
      seq($._declarator, repeat($.attribute_specifier), optional($.bitfield_clause),
        optional($._initializer)),
      $.bitfield_clause,
    ),
    _initializer: $ => choice(seq('=', $.deferred), $.braces, $.initializer_arguments),
    initializer_arguments: $ => seq('(', commaSep1($._argument), ')'),
    bitfield_clause: $ => prec.dynamic(-1, seq(':', $.deferred)),

    // A constructor, a destructor or a conversion function.
    special_declarator: $ => seq(
      $.special_name, $.parameter_list, repeat($._function_suffix),
      optional(choice(seq('=', $.deferred), seq(optional($.member_initializers), $.braces))),
    ),

    _declarator: $ => choice(
      $.identifier,
      prec.dynamic(-2, $.type_name),
      $.bindings,
      $.pack_declarator,
      $.pointer_declarator,
      $.function_declarator,
      $.array_declarator,
      seq('(', $._declarator, ')'),
    ),
    _abstract_declarator: $ => choice(
      $.abstract_pointer_declarator,
      $.abstract_function_declarator,
      $.abstract_array_declarator,
      $.abstract_pack_declarator,
      seq('(', $._abstract_declarator, ')'),
    ),
    _pointer: $ => prec.right(seq(choice('*', '&', '&&', '@member_pointer'), repeat($._modifier))),

    pointer_declarator: $ => prec.right(seq($._pointer, $._declarator)),
    pack_declarator: $ => seq('...', $.identifier),
    abstract_pointer_declarator: $ => prec.right(seq($._pointer, optional($._abstract_declarator))),
    abstract_pack_declarator: _ => prec(-1, '...'),

    function_declarator: $ => prec.dynamic(1, prec.right(1,
      seq($._declarator, $.parameter_list, repeat($._function_suffix)))),
    abstract_function_declarator: $ => prec.right(1,
      seq(optional($._abstract_declarator), $.parameter_list, repeat($._function_suffix))),
    _function_suffix: $ => choice($._modifier, $.reference_qualifier, $.trailing_return),
    reference_qualifier: _ => choice('&', '&&'),

    array_declarator: $ => prec(1, seq($._declarator, '[', optional($.expression), ']')),
    abstract_array_declarator: $ => prec(1,
      seq(optional($._abstract_declarator), '[', optional($.expression), ']')),

    parameter_list: $ => seq('(', commaSep(choice($.parameter_declaration, $.variadic_parameter)), ')'),
    parameter_declaration: $ => seq(
      $.specifiers,
      optional(seq(choice($._declarator, $._abstract_declarator), repeat($.attribute_specifier))),
      optional(seq('=', $.deferred)),
    ),
    type_descriptor: $ => prec.dynamic(2, seq($.specifiers, optional($._abstract_declarator))),

    // Expressions

    expression: $ => choice(
      $.identifier, $.literal, $.deferred, $.lambda_expression, $.intrinsic_expression,
      $.parenthesized_expression, $.statement_expression, $.fold_expression,
      $.call_expression, $.subscript_expression, $.field_expression, $.update_expression,
      $.construct_expression, $.named_cast_expression, $.compound_literal_expression,
      $.unary_expression, $.cast_expression, $.sizeof_expression, $.new_expression,
      $.delete_expression, $.binary_expression, $.conditional_expression, $.assignment_expression,
    ),
    _full_expression: $ => choice($.expression, $.comma_expression),
    _initializer_clause: $ => choice($.expression, $.braces),

    comma_expression: $ => seq($._full_expression, ',', $.expression),
    parenthesized_expression: $ => seq('(', $._full_expression, ')'),
    statement_expression: $ => seq('(', $.braces, ')'),
    fold_expression: $ => seq('(', choice(
      seq($.variadic_parameter, foldOperator(), $.expression),
      seq($.expression, foldOperator(), $.variadic_parameter,
        optional(seq(foldOperator(), $.expression))),
    ), ')'),

    argument_list: $ => seq('(', commaSep($._argument), ')'),
    _argument: $ => choice($._initializer_clause, $.pack_expansion),
    pack_expansion: $ => seq($._initializer_clause, '...'),
    subscript_expression: $ => prec(PREC.SUBSCRIPT,
      seq($.expression, '[', choice($._full_expression, $.braces), ']')),
    field_expression: $ => prec(PREC.POSTFIX, seq($.expression, choice('.', '->'), $.identifier)),
    update_expression: $ => prec(PREC.POSTFIX, seq($.expression, '++')),
    construct_expression: $ => seq(
      choice($.type_name, $.primitive_type), choice($.argument_list, $.braces)),
    named_cast_expression: $ => seq('@named_cast', $.parenthesized_expression),
    compound_literal_expression: $ => seq('(', $.type_descriptor, ')', $.braces),

    unary_expression: $ => prec.right(PREC.PREFIX, seq(choice('!', '+', '*', '&', '++'), $.expression)),
    new_expression: $ => prec.right(PREC.PREFIX, seq(
      'new', optional($.argument_list), $.deferred, optional(choice($.argument_list, $.braces)))),
    delete_expression: $ => prec.right(PREC.PREFIX, seq('delete', $.expression)),

    binary_expression: $ => choice(...BINARY.map(([operator, precedence]) =>
      prec.left(precedence, seq($.expression, operator, $.expression)))),
    conditional_expression: $ => prec.right(PREC.ASSIGNMENT,
      seq($.expression, '?', optional($._full_expression), ':', $.expression)),
    assignment_expression: $ => prec.right(PREC.ASSIGNMENT,
      seq($.expression, choice('=', '+='), $._initializer_clause)),

    gnu_asm_expression: $ => seq(
      'asm', repeat($._modifier), '(', $.literal, repeat($.gnu_asm_operand_list), ')'),
    gnu_asm_operand_list: $ => seq(':', repeat(seq($.gnu_asm_operand, optional(',')))), // as nvcc has it
    gnu_asm_operand: $ => seq($.literal, optional($.parenthesized_expression)),

    // Leaves

    identifier: _ => '@identifier',
    type_name: _ => '@type_name',
    special_name: _ => '@special_name',
    literal: _ => '@literal',
    primitive_type: _ => '@primitive',
    type_qualifier: _ => '@qualifier',
    storage_class_specifier: _ => '@storage',
    attribute_specifier: _ => '@attribute',
    braces: _ => '@braces',
    deferred: _ => '@deferred',
    lambda_expression: _ => '@lambda_expression',
    intrinsic_expression: _ => '@intrinsic',
    bases: _ => '@bases',
    member_initializers: _ => '@member_initializers',
    trailing_return: _ => '@trailing_return',
    bindings: _ => '@bindings',
  },
}).grammar;

// Visits every rule within a rule.
function walk(rule, visit) {
  visit(rule);
  (rule.members ?? (rule.content ? [rule.content] : [])).forEach(part => walk(part, visit));
}

// Drops the inherited rules that nothing above reaches: the preprocessor's, for one.
function prune(rules) {
  const reached = new Set(['translation_unit']);
  for (const name of reached) walk(rules[name], rule => rule.type === 'SYMBOL' && reached.add(rule.name));
  return Object.fromEntries(Object.entries(rules).filter(([name]) => reached.has(name)));
}

function respell(rules) {
  const table = fs.readFileSync(path.join(__dirname, 'terminals.def'), 'utf8');
  const terminals = [...table.matchAll(/^TERMINAL\(\w+, +"(.*)"\)/gm)].map(row => row[1]);
  const copy = JSON.parse(JSON.stringify(rules));
  Object.values(copy).forEach(top => walk(top, rule => {
    if (rule.type !== 'STRING') return;
    if (!terminals.includes(rule.value)) throw new Error(`terminals.def lacks ${rule.value}`);
    rule.value = String.fromCharCode('!'.charCodeAt(0) + terminals.indexOf(rule.value));
  }));
  return copy;
}

cuda.rules = prune(cuda.rules);
delete cuda.word;
if (!process.env.KCC_READABLE) cuda.rules = respell(cuda.rules);
module.exports = {grammar: cuda};
