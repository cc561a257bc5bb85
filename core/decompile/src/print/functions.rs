//! A function's definition: its variables' names, and which line serves which instruction.

use liftlab_ir::{FloatOp, Global, Inst, Map, Op, OrderedSet, Token, Value};

use super::{Locals, Printer};
use crate::Line;
use crate::syntax::{CType, Form, Storage, VariableId};
use crate::translate::Function;

impl Printer<'_, '_> {
    pub(super) fn function(&mut self, function: Function) {
        let module = self.module;
        let Function { global, parameters, variables, body } = function;
        self.locals = Locals { variables, ..Locals::default() };
        for statement in &body {
            statement.walk(&mut |inner| {
                for expression in inner.expressions() {
                    expression.any(&mut |part| {
                        if let Form::Global(mentioned) = part.form {
                            let name = self.global_name(mentioned);
                            self.locals.taken.insert(name);
                        }
                        false
                    });
                }
            });
        }
        let signature = self.unit.signature(global).expect("a translated function has a signature");
        let first_line = self.lines.len();
        let is_impostor = |operand: &Value| operand.as_global().is_some_and(|used| self.unit.impostors.contains(&used));
        if module.body(global).any(|inst| module.operands(inst).iter().any(is_impostor)) {
            // Another name is enough for gcc, but clang goes by the symbol.
            self.attribute("no_builtin");
        }
        let multiplies = |inst: Inst| {
            module.op(inst) == Op::Float(FloatOp::Mul)
                || module.as_call(inst).is_some_and(|call| call.is_intrinsic("fmuladd"))
        };
        self.needs.has_float_product |= module.body(global).any(multiplies);
        self.specifiers(global, true);
        self.before_name(&signature.result);
        self.space_after_word();
        self.global(global, Token::Definition(global.into()));
        self.text("(");
        self.separated(&parameters, |printer, &parameter| {
            let argument = printer.locals.variables[parameter].value.and_then(Value::as_arg);
            let is_restricted =
                argument.is_some_and(|argument| module.has_attribute(module.arg_attributes(argument), "noalias"));
            printer.declare(parameter, is_restricted);
        });
        self.end_parameters(parameters.len(), signature.is_variadic);
        self.text(" {");
        self.end_line();
        self.statements(&body);
        self.text("}");
        self.end_line();
        attach_the_rest(module, global, &mut self.lines[first_line..]);
    }

    /// Gives a variable its name, and writes it with its type.
    pub(super) fn declare(&mut self, id: VariableId, is_restricted: bool) {
        let locals = &mut self.locals;
        let variable = &locals.variables[id];
        let separator = if variable.name.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
        let number = locals.numbers.entry(variable.name.clone()).or_insert(1);
        let mut name = variable.name.clone();
        while locals.taken.contains(&name) {
            *number += 1;
            name = format!("{}{separator}{number}", variable.name);
        }
        locals.taken.insert(name.clone());
        locals.names[id] = name;
        locals.declared.push(id);
        let ty = variable.ty.clone();
        if let Storage::Addressed(alignment) = variable.storage {
            self.alignment(&ty, alignment);
        }
        self.declaration(&ty, &mut |printer| {
            if is_restricted && matches!(ty, CType::Pointer(_)) {
                printer.keyword("restrict");
            }
            printer.variable(id, Token::Definition);
        });
    }

    pub(super) fn alignment(&mut self, ty: &CType, wanted: u64) {
        let dialect = &self.unit.dialect;
        // On x86-64, each array of 16 bytes or more is aligned to 16.
        let is_large_array = matches!(ty, CType::Array(..)) && dialect.size(ty) >= 16;
        let usual = if is_large_array && dialect.is_char_signed && dialect.is_long_wide { 16 } else { 1 };
        if wanted > dialect.alignment(ty).max(usual) {
            self.token(Token::Keyword, "_Alignas");
            self.text(&format!("({wanted}) "));
        }
    }

    /// Frees the names of the variables that were declared since there were so many.
    pub(super) fn close_scope(&mut self, outer: usize) {
        let locals = &mut self.locals;
        for id in locals.declared.drain(outer..) {
            locals.taken.remove(&locals.names[id]);
            if let Some(number) = locals.numbers.get_mut(&locals.variables[id].name) {
                *number = (*number - 1).max(1);
            }
        }
    }

    pub(super) fn variable(&mut self, id: VariableId, token: fn(Value) -> Token) {
        let name = self.locals.names[id].clone();
        match self.locals.variables[id].value {
            Some(value) => self.token(token(value), &name),
            None => self.text(&name),
        }
    }
}

/// Gives each line its block, and each instruction a line. One that left no mark on the C, such as a jump or a phi, goes
/// with the first line that uses it, or else with a neighbour.
fn attach_the_rest(module: &liftlab_ir::Module, function: Global, lines: &mut [Line]) {
    let mut line_of: Map<Inst, usize> = Map::default();
    for (index, line) in lines.iter_mut().enumerate() {
        line.insts = line.insts.iter().copied().collect::<OrderedSet<Inst>>().into_iter().collect();
        line.block = line.header.or(line.insts.first().map(|&inst| module.block_of(inst)));
        for &inst in &line.insts {
            line_of.entry(inst).or_insert(index);
        }
    }
    let body: Vec<Inst> = module.body(function).collect();
    let missing: Vec<Inst> = body.iter().copied().filter(|inst| !line_of.contains_key(inst)).collect();
    let loop_lines: Map<liftlab_ir::Block, usize> =
        lines.iter().enumerate().filter_map(|(index, line)| Some((line.header?, index))).collect();
    for &inst in missing.iter().rev() {
        let is_edge = module.op(inst) == Op::Br;
        let of_loop =
            module.operands(inst).first().and_then(|target| loop_lines.get(&target.as_block()?)).filter(|_| is_edge);
        let of_user = module.users(inst).filter_map(|user| line_of.get(&user)).min();
        if let Some(&index) = of_loop.or(of_user) {
            line_of.insert(inst, index);
        }
    }
    let mut previous = 0;
    for inst in body {
        previous = *line_of.entry(inst).or_insert(previous);
    }
    for inst in missing {
        lines[line_of[&inst]].insts.push(inst);
    }
}
