//! From blocks of statements to `if`, `for`, `while`, `do` and `switch`.
//!
//! `layout` gives each block its place, by the dominator tree: a block with one way in is written where that is, and one
//! with several after the statement that they all come from. `nesting` then writes the blocks out. A jump to what comes
//! next is nothing, and any other is `break`, `continue`, a copy of a short `return`, or else `goto`. `skips` takes most of
//! those out again, `polish` makes the rest read well, and `scopes` declares the variables.

mod layout;
mod nesting;
mod polish;
mod scopes;
mod skips;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use liftlab_ir::{self as ir, Inst};

use crate::graph::{BlockId, Shape};
use crate::syntax::{CType, Expr, Operator, Statement, Variables};

/// The steps of one `for`.
const STEPS: usize = 3;

/// A block of statements.
pub(crate) struct Piece {
    pub statements: Vec<Statement>,
    pub exit: Exit,
    pub successors: Vec<BlockId>,
    /// Those of its exit.
    pub insts: Vec<Inst>,
    pub source: Option<ir::Block>,
    pub is_header: bool,
}

#[derive(Clone)]
pub(crate) enum Exit {
    Jump,
    Branch(Expr),
    /// With a label for each successor but the first, which is the default.
    Switch(Expr, Vec<Expr>),
    /// The last statement ends the function.
    End,
}

pub(crate) type Flow = PrimaryMap<BlockId, Piece>;

impl Piece {
    pub fn empty(source: Option<ir::Block>) -> Self {
        Piece {
            statements: Vec::new(),
            exit: Exit::End,
            successors: Vec::new(),
            insts: Vec::new(),
            source,
            is_header: false,
        }
    }

    /// Whether it is short enough to be repeated in place of a `goto`.
    fn is_short_return(&self) -> bool {
        matches!(self.exit, Exit::End) && self.statements.len() <= 2
    }
}

fn shape_of(flow: &Flow) -> Shape {
    Shape::new(flow.len(), |block| &flow[block].successors)
}

pub(crate) fn structure(mut flow: Flow, variables: &mut Variables, result: &CType) -> Vec<Statement> {
    bypass_empty_pieces(&mut flow);
    let ends = split_loop_ends(&mut flow);
    let shape = shape_of(&flow);
    let layout = layout::Layout::new(&flow, &shape, &ends);
    let mut body = nesting::write(&flow, &shape, &layout, variables);
    skips::remove_gotos(&mut body, variables);
    polish::polish(&mut body, variables, result);
    scopes::declare(&mut body, variables);
    body
}

/// Many blocks had only phis, whose values now share a variable.
fn bypass_empty_pieces(flow: &mut Flow) {
    let order = shape_of(flow).order;
    let mut targets: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
    for &block in order.iter().rev() {
        let piece = &flow[block];
        if piece.statements.is_empty() && matches!(piece.exit, Exit::Jump) && !piece.is_header {
            targets[block] = targets[piece.successors[0]].or(Some(piece.successors[0]));
        }
    }
    for block in order {
        for successor in &mut flow[block].successors {
            *successor = targets[*successor].unwrap_or(*successor);
        }
    }
}

/// Gives the steps of a `for` and the test of a `do` a piece of their own, which is where `continue` leads.
fn split_loop_ends(flow: &mut Flow) -> SecondaryMap<BlockId, Option<BlockId>> {
    let shape = shape_of(flow);
    let mut ends = SecondaryMap::new();
    for header in shape.headers() {
        let [latch] = shape.latches(header).collect::<Vec<_>>()[..] else { continue };
        let test = layout::first_test(flow, &shape, header).map(|(test, _)| test);
        let leaves = flow[latch].successors.iter().any(|&next| !shape.contains(header, next));
        let kept = match flow[latch].exit {
            // The latch of an outer loop may be the test of an inner one.
            _ if shape.loop_of(latch) != Some(header) => continue,
            Exit::Branch(_) if leaves && test.is_none() => flow[latch].statements.len(),
            Exit::Jump => match count_steps(&flow[latch].statements, test) {
                0 => continue,
                steps => flow[latch].statements.len() - steps,
            },
            _ => continue,
        };
        if kept == 0 && latch != header {
            ends[header] = Some(latch);
            continue;
        }
        let next = flow.next_key();
        let piece = &mut flow[latch];
        let end = Piece {
            statements: piece.statements.split_off(kept),
            exit: std::mem::replace(&mut piece.exit, Exit::Jump),
            successors: std::mem::replace(&mut piece.successors, vec![next]),
            insts: std::mem::take(&mut piece.insts),
            ..Piece::empty(piece.source)
        };
        ends[header] = Some(flow.push(end));
    }
    ends
}

/// How many of a latch's last statements belong between the brackets of a `for`.
fn count_steps(statements: &[Statement], test: Option<&Expr>) -> usize {
    let is_tested = |statement: &Statement| match (statement.as_definition(), test) {
        (Some((variable, value)), Some(test)) => test.mentions(variable) && value.mentions(variable),
        _ => false,
    };
    let counts = |statement: &Statement| {
        let is_constant = |(operator, amount): (Operator, &Expr)| {
            matches!(operator, Operator::Add | Operator::Subtract) && amount.as_literal().is_some()
        };
        statement.as_definition().is_some() && statement.as_update().is_some_and(is_constant)
    };
    let is_step = |&(index, statement): &(usize, &Statement)| counts(statement) || (index == 0 && is_tested(statement));
    statements.iter().rev().take(STEPS).enumerate().take_while(is_step).count()
}
