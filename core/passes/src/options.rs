//! The options of passes: what there are, and what was chosen.

use std::fmt;

#[derive(Clone, Copy, Debug)]
pub struct OptionSpec {
    pub name: &'static str,
    pub kind: OptionKind,
    pub help: &'static str,
}

/// What [`crate::Context::unless_forced`] looks for.
pub(crate) const FORCE: OptionSpec =
    OptionSpec { name: "force", kind: OptionKind::Flag, help: "Go on even if it is not legal, to see what breaks" };

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum OptionKind {
    /// Off unless it is named.
    Flag,
    Number {
        least: u64,
        default: u64,
    },
    /// The first choice is the default.
    Choice(&'static [&'static str]),
    /// The header of one loop, such as `%for.cond`. Without it, the pass takes every loop that it can.
    Loop,
    /// One argument of the function, such as `%a`. Without a name, it stands for all that it can apply to.
    Arguments,
    /// A global, such as `@cpu`.
    Global,
    /// A value such as `%sum`, a function such as `@f`, or the word `ret`.
    Value,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Setting {
    Flag(bool),
    Number(u64),
    Choice(&'static str),
    Name(Option<String>),
}

/// A value for every option of one pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options(Vec<(&'static str, Setting)>);

impl Options {
    pub(crate) fn defaults(specs: &[OptionSpec]) -> Self {
        let default = |spec: &OptionSpec| match spec.kind {
            OptionKind::Flag => Setting::Flag(false),
            OptionKind::Number { default, .. } => Setting::Number(default),
            OptionKind::Choice(choices) => Setting::Choice(choices[0]),
            OptionKind::Loop | OptionKind::Global | OptionKind::Value => Setting::Name(None),
            OptionKind::Arguments => Setting::Flag(true),
        };
        Self(specs.iter().map(|spec| (spec.name, default(spec))).collect())
    }

    /// Turns off the options that stand for all arguments, which they do by default only if no option is given.
    pub(crate) fn choose_no_arguments(&mut self, specs: &[OptionSpec]) {
        for (spec, entry) in specs.iter().zip(&mut self.0) {
            if matches!(spec.kind, OptionKind::Arguments) {
                entry.1 = Setting::Flag(false);
            }
        }
    }

    /// Sets an option from what follows its `=`. The error says what it takes.
    pub(crate) fn set(&mut self, spec: &OptionSpec, text: Option<&str>) -> Result<(), String> {
        let name = |sigil: char| {
            let bare = text.map(|name| name.trim_start_matches(sigil)).filter(|name| !name.is_empty());
            bare.map(|name| Setting::Name(Some(format!("{sigil}{name}"))))
        };
        let setting = match spec.kind {
            OptionKind::Flag => text.map_or(Ok(true), str::parse).map(Setting::Flag).map_err(|_| "no value".to_owned()),
            OptionKind::Number { least, .. } => {
                let number = text.and_then(|text| text.parse().ok()).filter(|&number| number >= least);
                number
                    .map(Setting::Number)
                    .ok_or_else(|| format!("a whole number from {least} up to the limit of 2^64 - 1"))
            }
            OptionKind::Choice(choices) => {
                let choice = choices.iter().find(|&&choice| Some(choice) == text);
                choice.map(|choice| Setting::Choice(choice)).ok_or_else(|| format!("one of {}", choices.join(", ")))
            }
            OptionKind::Loop => name('%').ok_or("a loop's header, such as %for.cond".into()),
            OptionKind::Global => name('@').ok_or("a global, such as @cpu".into()),
            OptionKind::Value if text == Some("ret") => Ok(Setting::Name(Some("ret".into()))),
            OptionKind::Value => name(if text.is_some_and(|text| text.starts_with('@')) { '@' } else { '%' })
                .ok_or("a value, such as %v".into()),
            OptionKind::Arguments if text.is_none() => Ok(Setting::Flag(true)),
            OptionKind::Arguments => name('%').ok_or("an argument, such as %a, or no value".into()),
        }?;
        self.0.iter_mut().filter(|entry| entry.0 == spec.name).for_each(|entry| entry.1 = setting.clone());
        Ok(())
    }

    fn get(&self, name: &str) -> Option<&Setting> {
        self.0.iter().find(|entry| entry.0 == name).map(|entry| &entry.1)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name) == Some(&Setting::Flag(true))
    }

    pub fn number(&self, name: &str) -> u64 {
        let Some(Setting::Number(number)) = self.get(name) else { panic!("the pass declares the number `{name}`") };
        *number
    }

    pub fn choice(&self, name: &str) -> &'static str {
        let Some(Setting::Choice(choice)) = self.get(name) else { panic!("the pass declares the choice `{name}`") };
        choice
    }

    /// The name that was given, with its sigil.
    pub fn name(&self, name: &str) -> Option<&str> {
        if let Some(Setting::Name(text)) = self.get(name) { text.as_deref() } else { None }
    }
}

/// `<count=4;remainder=auto>`: every option that has a value, defaults included, or nothing if there is none.
impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelt = self.0.iter().filter_map(|(name, setting)| match setting {
            Setting::Flag(false) | Setting::Name(None) => None,
            Setting::Flag(true) => Some((*name).to_owned()),
            Setting::Number(number) => Some(format!("{name}={number}")),
            Setting::Choice(choice) => Some(format!("{name}={choice}")),
            Setting::Name(Some(text)) => Some(format!("{name}={text}")),
        });
        let spelt: Vec<String> = spelt.collect();
        if spelt.is_empty() { Ok(()) } else { write!(f, "<{}>", spelt.join(";")) }
    }
}
