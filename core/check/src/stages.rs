//! A step that is proved in stages. Each form of the function refines the one before, so the last refines the first.

use liftlab_certificate::{Certificate, name_of, text_of};
use liftlab_ir::{Global, Module};

use crate::FunctionInModule;

/// A function in a module of its own, where its callees are only declared.
pub(crate) struct Form {
    module: Module,
    function: Global,
}

impl Form {
    fn read(text: &str, name: &str) -> Result<Form, String> {
        let invalid = || "a stage of the certificate is no valid form of the function".to_owned();
        let module = liftlab_ir::read(text).map_err(|_| invalid())?.module;
        liftlab_ir::verify(&module).map_err(|_| invalid())?;
        let function = module.find_global(name).ok_or_else(invalid)?;
        if !module.functions().eq([function]) {
            return Err(invalid());
        }
        Ok(Form { module, function })
    }

    pub fn subject(&self) -> FunctionInModule<'_> {
        FunctionInModule { module: &self.module, function: self.function }
    }
}

/// The source, each stage and the target.
pub(crate) fn forms(subjects: [FunctionInModule; 2], certificate: &Certificate) -> Result<Vec<Form>, String> {
    let [source, target] = subjects.map(|subject| text_of(subject.module, subject.function));
    let name = name_of(subjects[0].module, subjects[0].function);
    let between = certificate.stages.iter().map(|stage| &stage.module);
    [&source].into_iter().chain(between).chain([&target]).map(|text| Form::read(text, &name)).collect()
}
