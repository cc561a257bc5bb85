//! Running an instruction where it did not run before.

use liftlab_ir::{Editor, Inst, Op};

/// Drops the promises whose breach is undefined behaviour, since they may hold only under the old conditions. Those
/// whose breach is poison can stay: the result is used only where it was.
pub fn prepare_to_speculate(edit: &mut Editor, inst: Inst) {
    edit.retain_attachments(inst, |kind| matches!(kind, "range" | "nonnull" | "align" | "fpmath"));
    if let Op::Call(site) = edit.op(inst) {
        let mut site = edit.call_site(site).clone();
        for set in site.attributes.params.iter_mut().chain([&mut site.attributes.result]) {
            *set = edit.without_attributes(*set, &["noundef", "dereferenceable", "dereferenceable_or_null"]);
        }
        let site = edit.make_call_site(site);
        edit.set_op(inst, Op::Call(site));
    }
}
