//! Adding the functions that passes call.

use liftlab_ir::{Attribute, Editor, Global, Linkage, Type};

/// The module's declaration of an intrinsic. One that has to be added makes these promises.
///
/// The verifier looks only at the intrinsics that are called, so the name may belong to something else. It then gets a
/// suffix.
pub fn intrinsic(edit: &mut Editor, name: &str, result: Type, params: &[Type], promises: &[Attribute]) -> Global {
    let signature = edit.function_type(result, params);
    let (mut candidate, mut suffix) = (name.to_owned(), 0);
    while let Some(known) = edit.find_global(&candidate) {
        if edit.global(known).as_function().is_some() && edit.global(known).ty == signature {
            return known;
        }
        suffix += 1;
        candidate = format!("{name}.{suffix}");
    }
    let promises = edit.make_attributes(promises);
    let function = edit.add_function(&candidate, signature, &[]);
    super::update_attributes(edit, function, |_, attributes| attributes.function = promises);
    function
}

/// An internal function, so far without blocks, that promises to return and not to unwind.
pub fn add_support_function(edit: &mut Editor, name: &str, signature: Type, params: &[&str]) -> Global {
    let function = edit.add_function(name, signature, params);
    let promises = edit.make_attributes(&["nounwind", "willreturn"].map(Attribute::flag));
    edit.update_global(function, |data| {
        data.linkage = Linkage::Internal;
        data.as_function_mut().expect("it was added as a function").attributes.function = promises;
    });
    function
}
