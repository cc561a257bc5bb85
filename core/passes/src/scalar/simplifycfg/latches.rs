//! A loop's properties are on its latch, and speak of every loop that this branch goes back to. Once the blocks between are
//! gone, that can be an outer loop too, which must not come to promise `mustprogress`.

use liftlab_ir::{Block, DomTree, Editor, Global, Inst, Module, OrderedMap};

/// Each branch with loop properties, and the headers that it goes back to.
pub(super) struct Latches(OrderedMap<Inst, Vec<Block>>);

impl Latches {
    pub fn of(module: &Module, function: Global) -> Latches {
        let branches = module.blocks(function).map(|block| module.terminator(block));
        let branches: Vec<Inst> = branches.filter(|&branch| module.attachment(branch, "llvm.loop").is_some()).collect();
        if branches.is_empty() {
            return Latches(OrderedMap::default());
        }
        let dominators = DomTree::new(module, function);
        let with_headers = |branch: Inst| {
            let block = module.block_of(branch);
            (branch, module.successors(block).filter(|&next| dominators.dominates(next, block)).collect())
        };
        Latches(branches.into_iter().map(with_headers).collect())
    }

    /// Takes the properties from each branch that now goes back to a header that it did not go back to.
    pub fn drop_stray_properties(&self, edit: &mut Editor, function: Global) {
        if self.0.is_empty() {
            return;
        }
        for (branch, headers) in Latches::of(edit, function).0 {
            let before = self.0.get(&branch).map_or(&[][..], Vec::as_slice);
            if headers.iter().any(|header| !before.contains(header)) {
                edit.retain_attachments(branch, |kind| kind != "llvm.loop");
            }
        }
    }
}
