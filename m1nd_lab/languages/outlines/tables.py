"""Each language's extensions, and the nodes of its grammar that are definitions."""

from m1nd_lab.languages.outlines import forms
from m1nd_lab.languages.outlines.rules import in_clauses, named, only_in
from m1nd_lab.languages.outlines.walker import Outline

_FUNCTION, _CLASS, _STRUCT = named("function"), named("class"), named("struct")
_ENUM, _TYPE = named("enum"), named("type")

OUTLINES = {
    "bash": Outline("bash", ".sh .bash", {"function_definition": _FUNCTION}, skipped="command"),
    "clojure": Outline(
        "clojure", ".clj .cljs .cljc", {"list_lit": forms.clojure_form}, skipped="dis_expr quoting_lit syn_quoting_lit"
    ),
    "cmake": Outline(
        "cmake",
        ".cmake",
        {
            "function_def macro_def": named(
                "function", "function_command/argument_list/argument macro_command/argument_list/argument"
            )
        },
    ),
    "dart": Outline(
        "dart",
        ".dart",
        {
            "class_definition extension_declaration extension_type_declaration": _CLASS,
            "mixin_declaration": named("class", "identifier"),
            "enum_declaration": _ENUM,
            "type_alias": named("type", "type_identifier"),
            "function_signature getter_signature setter_signature operator_signature constructor_signature "
            "constant_constructor_signature factory_constructor_signature "
            "redirecting_factory_constructor_signature": forms.dart_function,
        },
        preludes="annotation",
    ),
    "elixir": Outline("elixir", ".ex .exs", {"call": forms.elixir_call}),
    "elm": Outline(
        "elm",
        ".elm",
        {
            "value_declaration": only_in("file", named("function", "function_declaration_left/lower_case_identifier")),
            "type_declaration type_alias_declaration": _TYPE,
        },
        preludes="type_annotation",
    ),
    "erlang": Outline(
        "erlang",
        ".erl .hrl",
        {
            "fun_decl": in_clauses(named("function", "clause/name"), "clause/args"),
            "record_decl": _STRUCT,
            "type_alias opaque": named("type", "name/name"),
        },
        preludes="spec",
        skipped="fun_decl",
    ),
    "fortran": Outline(
        "fortran",
        ".f90 .f95 .f03 .f08",
        {
            "module submodule program": named(
                "module", "module_statement/name submodule_statement/name program_statement/name"
            ),
            "function subroutine": named("function", "function_statement/name subroutine_statement/name"),
            "module_procedure": named("function", "module_procedure_statement/name"),
            "derived_type_definition": named("struct", "derived_type_statement/type_name"),
            "interface": named("interface", "interface_statement/name"),
        },
        skipped="interface",
    ),
    "gdscript": Outline(
        "gdscript",
        ".gd",
        {
            "function_definition": _FUNCTION,
            "constructor_definition": named("function", "_init"),
            "class_definition": _CLASS,
            "enum_definition": _ENUM,
        },
    ),
    "graphql": Outline(
        "graphql",
        ".graphql .gql .graphqls",
        {
            "object_type_definition object_type_extension interface_type_definition enum_type_definition "
            "input_object_type_definition union_type_definition scalar_type_definition directive_definition "
            "operation_definition fragment_definition field_definition": forms.graphql_definition
        },
    ),
    "groovy": Outline("groovy", ".groovy", {"command end_command": forms.groovy_command}),
    "haskell": Outline(
        "haskell",
        ".hs",
        {
            "function bind": only_in(
                "declarations instance_declarations", in_clauses(named("function", "name infix/operator"))
            ),
            "signature": only_in("class_declarations", _FUNCTION),
            "data_type newtype": _STRUCT,
            "type_synomym type_synonym type_family data_family": _TYPE,
            "class": named("interface"),
            "instance": named("class", "patterns", owner="name"),
        },
        preludes="signature pragma",
        skipped="function bind signature",
    ),
    "julia": Outline(
        "julia",
        ".jl",
        {
            "module_definition function_definition macro_definition struct_definition abstract_definition "
            "primitive_definition assignment": forms.julia_definition
        },
    ),
    "lua": Outline(
        "lua",
        ".lua",
        {
            "function_declaration": named("function", "name/field name/method name", owner="name/table"),
            "assignment_statement": named(
                "function",
                "variable_list/name/field variable_list/name",
                having="expression_list/function_definition",
                owner="variable_list/name/table",
            ),
            "field": named("function", "name/content name", having="function_definition"),
        },
    ),
    "objective-c": Outline(
        "objc",
        ".m .mm",
        {
            "class_interface class_implementation": named("class", "identifier"),
            "protocol_declaration": named("interface", "identifier"),
            "method_definition": forms.objc_method,
            "method_declaration": only_in(
                "protocol_declaration qualified_protocol_interface_declaration", forms.objc_method
            ),
            "function_definition type_definition": forms.objc_function,
            "struct_specifier": named("struct", having="body"),
            "enum_specifier": named("enum", having="body"),
        },
        skipped="compound_statement type_definition",
    ),
    "ocaml": Outline(
        "ocaml",
        ".ml",
        {
            "let_binding": named(
                "function", "value_name parenthesized_operator", having="parameter fun_expression function_expression"
            ),
            "external value_specification": named("function", "value_name", having="function_type"),
            "method_definition": named("function", "method_name"),
            "type_binding": _TYPE,
            "exception_definition": named("type", "constructor_declaration/constructor_name"),
            "module_binding": named("module", "module_name"),
            "module_type_definition": named("interface", "module_type_name"),
            "class_binding": named("class", "class_name"),
        },
    ),
    "perl": Outline(
        "perl",
        ".pl .pm",
        {
            "package_statement class_statement": forms.perl_package,
            "subroutine_declaration_statement method_declaration_statement": named("function", having="body"),
        },
        skipped="expression_statement",
    ),
    "powershell": Outline(
        "powershell",
        ".ps1 .psm1",
        {
            "function_statement": named("function", "function_name"),
            "class_statement": named("class", "simple_name"),
            "class_method_definition": named("function", "simple_name"),
            "enum_statement": named("enum", "simple_name"),
        },
        skipped="pipeline",
    ),
    "protobuf": Outline(
        "proto",
        ".proto",
        {
            "message": named("struct", "message_name"),
            "enum": named("enum", "enum_name"),
            "service": named("interface", "service_name"),
            "rpc": named("function", "rpc_name"),
        },
    ),
    "r": Outline("r", ".r", {"binary_operator argument": forms.r_assignment}),
    "solidity": Outline(
        "solidity",
        ".sol",
        {
            "contract_declaration": _CLASS,
            "interface_declaration": named("interface"),
            "library_declaration": named("module"),
            "struct_declaration": _STRUCT,
            "enum_declaration": _ENUM,
            "event_definition error_declaration user_defined_type_definition": _TYPE,
            "function_definition modifier_definition": _FUNCTION,
            "constructor_definition fallback_receive_definition": named("function", "constructor receive fallback"),
        },
        skipped="function_body",
    ),
    "sql": Outline(
        "sql",
        ".sql",
        {
            "create_table create_view create_materialized_view": named(
                "struct", "object_reference/name", owner="object_reference/schema"
            ),
            "create_function create_procedure create_trigger": named(
                "function", "object_reference/name", owner="object_reference/schema"
            ),
            "create_type": named("type", "object_reference/name", owner="object_reference/schema"),
        },
        skipped="insert select column_definitions",
    ),
    "terraform": Outline("hcl", ".tf", {"block": forms.hcl_block}, skipped="block"),
    "zig": Outline("zig", ".zig", {"Decl": forms.zig_declaration}),
}
