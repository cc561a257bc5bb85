//! A module's C as a listing. Each line has the lines of IR that it stands for as its parts.

use liftlab_decompile::{Extent, decompile};
use liftlab_ir::{self as ir, Block, LineContent, Map, Module};

use super::listing::{Language, Line, Listing, Section};
use crate::history::Timeline;
use crate::passes::find_function;

impl Listing {
    /// A reason in place of the code.
    pub(super) fn without_c(why: &str) -> Self {
        let mut listing = Listing::new(Language::C);
        listing.push(format_args!("// {why}"));
        listing
    }

    /// One function of a module, or all of the module. The IR must be valid.
    pub(super) fn of_c(timeline: &Timeline, function: Option<&str>) -> Self {
        let module: &Module = &timeline.editor;
        let mut listing = Listing { module: Some(timeline.id), ..Listing::new(Language::C) };
        let extent = match function.map(|name| find_function(module, name)) {
            Some(Some(function)) => Extent::Body(function),
            Some(None) => return listing,
            None => Extent::Module,
        };
        let mut sections: Map<Block, u32> = Map::default();
        let mut repeats: Map<LineContent, u32> = Map::default();
        for printed in decompile(module, extent).lines {
            let index = listing.lines.len();
            let parts: Vec<Line> = printed.insts.iter().map(|&inst| Line::of_inst(timeline, inst)).collect();
            for block in printed.block.into_iter().chain(printed.insts.iter().map(|&inst| module.block_of(inst))) {
                sections.entry(block).or_insert_with(|| {
                    listing.blocks.push(Section::new(module.show(block), index));
                    listing.blocks.len() as u32 - 1
                });
            }
            if let Some(header) = printed.header {
                let section = &mut listing.blocks[sections[&header] as usize];
                section.first_line = index;
                section.block = Some(header);
            }
            let defines = |&global: &ir::Global| {
                printed.spans.iter().any(|span| span.token == ir::Token::Definition(global.into()))
            };
            let content = match printed.global.filter(defines) {
                Some(global) => Some(LineContent::Global(global)),
                None => printed.insts.first().map(|&inst| LineContent::Inst(inst)),
            };
            // Several lines may have one instruction, as the lanes of a vector do.
            let identity =
                content.map(|content| (content, *repeats.entry(content).and_modify(|count| *count += 1).or_default()));
            let main = printed.insts.first().map_or_else(Line::default, |&inst| Line::of_inst(timeline, inst));
            let (start, first_token) = (listing.text.len(), listing.tokens.len());
            listing.text.extend([&printed.text, "\n"]);
            let moved = |span: ir::Span| ir::Span { range: start + span.range.start..start + span.range.end, ..span };
            listing.tokens.extend(printed.spans.into_iter().map(moved));
            listing.lines.push(Line {
                text: start..start + printed.text.len(),
                tokens: first_token..listing.tokens.len(),
                identity,
                block: printed.block.map(|block| sections[&block]),
                parts,
                ..main
            });
        }
        listing
    }
}
