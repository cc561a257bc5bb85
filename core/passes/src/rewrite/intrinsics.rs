//! Declaring the intrinsics that passes call.

use liftlab_ir::{Attribute, Editor, Global, Type};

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
