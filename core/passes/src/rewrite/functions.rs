//! Adding the functions that passes call.

use liftlab_ir::{Attribute, Editor, Global, Linkage, Type};

/// The module's declaration of an intrinsic. One that has to be added makes these promises.
pub fn intrinsic(edit: &mut Editor, name: &str, result: Type, params: &[Type], promises: &[Attribute]) -> Global {
    if let Some(known) = edit.find_global(name) {
        return known;
    }
    let (signature, promises) = (edit.function_type(result, params), edit.make_attributes(promises));
    let function = edit.add_function(name, signature, &[]);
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
