//! Positions, facts and rules from Crellvm's JSON.

use super::Result;
use super::json::At;
use super::terms::{CONSTANTS, EXPRESSIONS, TYPES, VALUES};
use crate::syntax::{Atom, Constant, Expr, Fact, Field, Outline, Place, Position, Range, Register, Rule, Tag};

impl At<'_> {
    pub fn add_command_to(&self, outline: &mut Outline) -> Result<()> {
        match self.variant(&["Propagate", "Infrule"])? {
            ("Infrule", placed) => outline.rules.push(placed.placed_rule()?),
            (_, payload) => {
                let range = payload.field("propagate_range")?.range()?;
                outline.facts.push((payload.field("propagate")?.fact()?, range));
            }
        }
        Ok(())
    }

    pub fn position(&self) -> Result<Position> {
        let scope = self.field("scope")?.scope()?;
        let block = self.field("block_name")?.text()?.into();
        let place = match self.field("instr_index")?.variant(&["Command", "Phinode"])? {
            ("Command", command) => Place::Command {
                index: usize::try_from(command.field("index")?.count()?).unwrap_or(usize::MAX),
                result: command.field("register_name")?.text()?.into(),
            },
            (_, phis) => Place::Phis { from: phis.field("prev_block_name")?.text()?.into() },
        };
        Ok(Position { scope, block, place })
    }

    fn range(&self) -> Result<Range> {
        if self.json == "Global" {
            return Ok(Range::Global);
        }
        let (tag, ends) = self.variant(&["Bounds", "BoundSet"])?;
        let lasts = if tag == "Bounds" { vec![ends.item(1)?] } else { ends.item(1)?.items()? };
        Ok(Range::Bounds(ends.item(0)?.position()?, lasts.iter().map(At::position).collect::<Result<_>>()?))
    }

    fn fact(&self) -> Result<Fact> {
        let (tag, fields) = self.variant(&["Lessdef", "Noalias", "Diffblock", "Unique", "Private", "Maydiff"])?;
        if tag == "Maydiff" {
            return Ok(Fact::Maydiff(fields.register()?));
        }
        let scope = fields.field("scope")?.scope()?;
        let accessed = |key: &str| fields.field(key)?.field("v")?.value();
        Ok(match tag {
            "Lessdef" => match (fields.field("lhs")?.expression()?, fields.field("rhs")?.expression()?) {
                (Expr::Atom(Atom::Constant(Constant::Undef(ty))), Expr::Atom(Atom::Register(register)))
                    if register.tag == Tag::Physical =>
                {
                    Fact::Defined(scope, ty, register)
                }
                (left, right) => Fact::Lessdef(scope, left, right),
            },
            "Noalias" => Fact::Diffblock(scope, accessed("lhs")?, accessed("rhs")?),
            "Diffblock" => Fact::Diffblock(scope, fields.field("lhs")?.value()?, fields.field("rhs")?.value()?),
            "Unique" => Fact::Unique(scope, Register::new(Tag::Physical, fields.field("register_name")?.text()?)),
            _ => Fact::Private(scope, fields.field("p")?.register()?),
        })
    }

    /// `[position, ["Name", {fields}]]`. The sort of each field is told from its shape, so any rule can be read.
    pub fn placed_rule(&self) -> Result<(Position, Rule)> {
        let position = self.item(0)?.position()?;
        let name = self.item(1)?.item(0)?.text()?.into();
        let payload = self.item(1)?.item(1)?;
        let mut fields = Vec::new();
        for key in payload.json.as_object().into_iter().flat_map(|object| object.keys()) {
            if let Some(field) = payload.field(key)?.field_of_rule()? {
                fields.push((key.as_str().into(), field));
            }
        }
        Ok((position, Rule { name, fields }))
    }

    /// `None` for a shape that no rule of the walk has.
    fn field_of_rule(&self) -> Result<Option<Field>> {
        let tag = self.json[0].as_str().unwrap_or_default();
        Ok(Some(match tag {
            _ if EXPRESSIONS.contains(&tag) => Field::Expr(self.expression()?),
            _ if VALUES.contains(&tag) => Field::Value(self.value()?),
            _ if CONSTANTS.contains(&tag) => Field::Constant(self.constant()?),
            _ if TYPES.contains(&tag) => Field::Type(self.ty()?),
            "Size" if let Ok(bits) = self.width("Size") => Field::Size(bits),
            _ if self.json["tag"].is_string() => Field::Register(self.register()?),
            _ if self.json["int_type"].is_array() => Field::Literal(self.literal()?),
            _ if self.json.is_string() => Field::Word(self.text()?.into()),
            _ => return Ok(None),
        }))
    }
}
