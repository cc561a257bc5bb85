//! Declarations of variables, functions and type names.

use super::Parser;
use super::declarators::Declarator;
use super::scopes::{Meaning, declared_twice};
use super::specifiers::Specifiers;
use crate::attributes::{Attributes, Marks};
use crate::fault::{Fault, Result};
use crate::token::{Kind, Token};
use crate::tree::{Entity, ExprKind, Stmt, Storage};
use crate::types::{EntityId, Shape, Type};

/// One name of a declaration, with all that is said about it.
pub(super) struct Declared<'a> {
    pub name: Token<'a>,
    pub ty: Type,
    pub attributes: Attributes<'a>,
    pub parameter_names: Vec<&'a str>,
}

/// What a declaration makes of its name.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Typedef,
    /// A function, or a variable that is `extern` or outside any function.
    Linked,
    /// A `static` variable inside a function.
    Static,
    Automatic,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn external_declaration(&mut self) -> Result<()> {
        let first = self.peek();
        match first.text {
            ";" => {
                self.advance();
                Ok(())
            }
            "asm" => Err(Fault::unsupported(first.span, "inline assembly")),
            "{" if self.previous().text == ";" => Err(Fault::new(first.span, "this block belongs to no function")
                .help("if it is one's body, take out the `;` before it")),
            "}" => Err(Fault::new(first.span, "this `}` closes nothing")),
            "if" | "else" | "for" | "while" | "do" | "switch" | "return" | "break" | "continue" | "goto" => {
                let fault = Fault::new(first.span, format!("`{}` can only stand inside a function", first.text));
                Err(fault.help("put it into one, as in `int main(void) { … }`, or look for a `}` too many above"))
            }
            _ => self.declaration(&mut Vec::new()),
        }
    }

    /// Adds to `statements` what is to be done where the declaration stands.
    pub(super) fn declaration(&mut self, statements: &mut Vec<Stmt>) -> Result<()> {
        if self.is("_Static_assert") {
            return self.static_assertion();
        }
        let is_in_for = self.previous().text == "(";
        let specifiers = Specifiers { is_in_for, ..self.specifiers()? };
        if self.is(";") || self.follows_forgotten_semicolon() {
            statements.extend(self.lengths.drain(..).map(Stmt::Expr));
            return self.semicolon();
        }
        let mut is_first = true;
        loop {
            let mut declarator = self.declarator(specifiers.ty)?;
            let declared = self.finish_declarator(&specifiers, &mut declarator)?;
            if let Some(parameters) = declarator.parameters {
                if is_first && (self.is("{") || !parameters.bare_names.is_empty() && self.begins_type(self.peek())) {
                    return self.function_definition(&specifiers, declared, *parameters);
                }
                if let Some(&name) = parameters.bare_names.first() {
                    return Err(self.undeclared(name, "type"));
                }
            }
            self.declare(&specifiers, declared, statements)?;
            is_first = false;
            if !self.eat(",") {
                return self.semicolon();
            }
        }
    }

    fn finish_declarator(
        &mut self,
        specifiers: &Specifiers<'a>,
        declarator: &mut Declarator<'a>,
    ) -> Result<Declared<'a>> {
        let name = declarator.name.ok_or_else(|| self.expected("a name to declare"))?;
        let mut attributes = std::mem::take(&mut declarator.attributes);
        attributes.add(&specifiers.attributes);
        self.symbol_name(&mut attributes)?;
        self.attributes(&mut attributes)?;
        let parameters = declarator.parameters.iter().flat_map(|parameters| &parameters.entities);
        let parameter_names = parameters.map(|&parameter| self.typer.tree.entities[parameter].name).collect();
        Ok(Declared { name, ty: declarator.ty, attributes, parameter_names })
    }

    fn declare(
        &mut self,
        specifiers: &Specifiers<'a>,
        declared: Declared<'a>,
        statements: &mut Vec<Stmt>,
    ) -> Result<()> {
        let Declared { name, ty, .. } = declared;
        let is_function = self.types().is_function(ty);
        let role = if specifiers.says("typedef") {
            Role::Typedef
        } else if is_function || self.is_at_file_scope() || specifiers.says("extern") {
            Role::Linked
        } else if specifiers.says("static") {
            Role::Static
        } else {
            Role::Automatic
        };
        if let Some(rule) = self.broken_rule(specifiers, &declared, role) {
            return Err(Fault::new(name.span, rule));
        }

        statements.extend(self.lengths.drain(..).map(Stmt::Expr));
        if !is_function && self.types().is_variably_modified(ty) {
            self.add_guard(name.span, None);
        }
        match role {
            Role::Typedef => self.typedef(declared),
            Role::Linked => self.linked_declaration(specifiers, declared),
            Role::Automatic => self.automatic_variable(specifiers, declared, statements),
            Role::Static => {
                let owner = self.function.as_ref().map(|function| function.entity);
                let variable = self.new_variable(declared, Storage::Local(owner))?;
                self.typer.tree.entities[variable].is_thread_local = specifiers.is_thread_local;
                self.initial_value(variable)
            }
        }
    }

    fn broken_rule(&self, specifiers: &Specifiers, declared: &Declared, role: Role) -> Option<&'static str> {
        let (types, ty) = (&self.typer.types, declared.ty);
        let is_function = types.is_function(ty);
        let is_variable = !is_function && role != Role::Typedef;
        let is_automatic = role == Role::Automatic;
        let asks_for_less = declared.attributes.align.is_some_and(|align| align < types.align(ty));
        let needs_run_time = match role {
            Role::Linked => is_variable && types.is_variably_modified(ty),
            Role::Static => types.has_variable_size(ty),
            Role::Typedef | Role::Automatic => false,
        };
        let rules = [
            (specifiers.is_inline && (!is_function || role == Role::Typedef), "only a function can be `inline`"),
            (specifiers.is_no_return && !is_function, "only a function can be `_Noreturn`"),
            (
                specifiers.says("static") && declared.attributes.flags.contains(Marks::WEAK),
                "what is `static` cannot be weak",
            ),
            (specifiers.has_align_as && specifiers.says("register"), "a `register` variable cannot have `_Alignas`"),
            (
                specifiers.is_in_for && matches!(self.peek().text, "<" | "<=" | ">" | ">=" | "!="),
                "the three parts of a `for` have `;` between them, and not `,`",
            ),
            (
                specifiers.is_thread_local && (!is_variable || is_automatic),
                "only a variable that is `static` or outside any function can be thread-local",
            ),
            (
                role == Role::Linked && (specifiers.says("auto") || specifiers.says("register")),
                "only a variable inside a function can be `auto` or `register`",
            ),
            (
                specifiers.is_inferred && !(is_automatic && ty.is_void() && self.is("=")),
                "`__auto_type` declares a plain variable inside a function, with an initial value",
            ),
            (specifiers.is_in_for && !is_automatic, "a `for` can only declare variables that last as long as it does"),
            (specifiers.has_align_as && !is_variable, "only a variable or a member can have `_Alignas`"),
            (specifiers.has_align_as && asks_for_less, "`_Alignas` asks for less than this type needs"),
            (self.is("=") && !is_variable, "only a variable can have an initial value"),
            (needs_run_time, "the length of an array that lasts as long as the program must be a constant"),
        ];
        rules.into_iter().find(|&(is_broken, _)| is_broken).map(|(_, rule)| rule)
    }

    fn typedef(&mut self, Declared { name, mut ty, attributes, .. }: Declared<'a>) -> Result<()> {
        ty.align = attributes.align.or(ty.align);
        if let &Shape::Record(id) = self.types().shape(ty) {
            self.types().records[id].typedef_name.get_or_insert(name.text);
        }
        match self.scope().names.get(name.text).cloned() {
            None => self.introduce(name, Meaning::Typedef(ty)),
            Some((Meaning::Typedef(earlier), _)) if earlier.with_align(ty.align) == ty => Ok(()),
            Some((_, earlier)) => Err(declared_twice(name, earlier)),
        }
    }

    fn new_variable(
        &mut self,
        Declared { name, ty, attributes, .. }: Declared<'a>,
        storage: Storage,
    ) -> Result<EntityId> {
        let entity = Entity { attributes, is_defined: true, ..Entity::new(name.text, ty, name.span, storage) };
        let variable = self.typer.tree.entities.push(entity);
        self.introduce(name, Meaning::Entity(variable))?;
        Ok(variable)
    }

    /// Reads `= …` if it is there. After that the variable must have a size.
    pub(super) fn initial_value(&mut self, variable: EntityId) -> Result<()> {
        if self.eat("=") {
            self.initialize(variable)?;
        }
        let Entity { ty, span, .. } = self.typer.tree.entities[variable];
        if self.types().is_complete(ty) { Ok(()) } else { Err(self.typer.incomplete(ty, span)) }
    }

    fn automatic_variable(
        &mut self,
        specifiers: &Specifiers<'a>,
        mut declared: Declared<'a>,
        statements: &mut Vec<Stmt>,
    ) -> Result<()> {
        let storage = if specifiers.says("register") { Storage::Register } else { Storage::Automatic };
        let span = declared.name.span;
        let cleanup = declared.attributes.rare.as_ref().and_then(|rare| rare.cleanup);
        if declared.attributes.symbol().is_some() {
            return Err(Fault::unsupported(span, "variables in named registers"));
        }
        let variable;
        if specifiers.is_inferred {
            self.advance();
            let written = self.assignment()?;
            let value = self.typer.value(written)?;
            declared.ty = self.typer.ty(value).with_qualifiers(declared.ty.qualifiers);
            variable = self.new_variable(declared, storage)?;
            self.initialize_with(variable, value)?;
        } else {
            variable = self.new_variable(declared, storage)?;
            self.initial_value(variable)?;
        }

        if let (Some(count), _) = self.typer.variable_count(self.typer.tree.entities[variable].ty, span)? {
            self.typer.tree.entities[variable].count = Some(count);
            self.save_stack(variable, statements)?;
        }
        statements.push(Stmt::Declare(variable));
        cleanup.map_or(Ok(()), |function| self.add_cleanup(variable, function))
    }

    /// An array of variable length gives its room back when its scope is left.
    fn save_stack(&mut self, array: EntityId, statements: &mut Vec<Stmt>) -> Result<()> {
        let span = self.typer.tree.entities[array].span;
        let saved = self.hidden_variable("saved_stack", Type::VOID_POINTER, span);
        let top =
            self.typer.add(ExprKind::Intrinsic("llvm.stacksave.p0".into(), Vec::new()), Type::VOID_POINTER, span)?;
        statements.push(Stmt::Expr(self.store_hidden(saved, top)?));
        let place = self.typer.add(ExprKind::Entity(saved), Type::VOID_POINTER, span)?;
        let restore = ExprKind::Intrinsic("llvm.stackrestore.p0".into(), vec![self.typer.value(place)?]);
        let on_leaving = self.typer.add(restore, Type::VOID, span)?;
        self.add_guard(span, Some(on_leaving));
        Ok(())
    }

    fn add_cleanup(&mut self, variable: EntityId, function: Token<'a>) -> Result<()> {
        let Entity { ty, span, .. } = self.typer.tree.entities[variable];
        let callee = self.named_value(function)?;
        if self.typer.types.signature(self.typer.ty(callee)).is_some_and(|signature| !signature.has_prototype) {
            return Err(Fault::new(function.span, "a cleanup function needs a prototype with one parameter"));
        }
        let place = self.typer.add(ExprKind::Entity(variable), ty, span)?;
        let address = self.typer.address_of(place, span)?;
        let call = self.typer.call(callee, &[address], function.span)?;
        self.add_guard(span, Some(call));
        Ok(())
    }

    pub(super) fn static_assertion(&mut self) -> Result<()> {
        self.advance();
        let opening = self.expect("(")?;
        let (value, span) = self.constant_integer()?;
        let message = if self.eat(",") && self.peek().kind == Kind::String {
            format!(": {}", self.plain_string()?)
        } else {
            String::new()
        };
        self.close(opening)?;
        if value == 0 {
            return Err(Fault::new(span, format!("this assertion does not hold{message}")));
        }
        self.semicolon()
    }
}
