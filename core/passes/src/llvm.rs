//! What the names in one of LLVM's pipelines come to here.

/// One of our pipelines, and those of LLVM's passes that we lack and that it is nearest to.
const NEAREST: &[(&str, &[&str])] = &[
    ("sroa,instcombine,simplifycfg,inline,sccp,licm,indvars,gvn,dse,dce", &["default", "O1", "O2", "O3"]),
    ("dce", &["adce", "bdce", "globaldce", "loop-deletion"]),
    ("gvn", &["early-cse", "newgvn", "gvn-hoist", "gvn-sink"]),
    ("instcombine", &["instsimplify", "aggressive-instcombine", "reassociate", "loop-instsimplify", "vector-combine"]),
    ("simplifycfg", &["jump-threading", "loop-simplifycfg", "dfa-jump-threading"]),
    ("sccp", &["correlated-propagation", "constraint-elimination"]),
    ("specialize", &["ipsccp", "argpromotion"]),
    ("dse", &["memcpyopt"]),
    ("inline", &["always-inline", "module-inline", "partial-inliner"]),
    ("licm", &["lnicm", "loop-sink", "loop-versioning-licm"]),
    ("loop-unswitch", &["simple-loop-unswitch"]),
    ("loop-unroll<full>", &["loop-unroll-full"]),
    ("loop-vectorize", &["slp-vectorizer", "load-store-vectorizer"]),
    ("loop-reduce", &["slsr"]),
    ("flatten-cfg", &["flattencfg"]),
    ("lower-gep", &["separate-const-offset-from-gep"]),
    ("fold-const-loads", &["globalopt"]),
];

pub(crate) fn nearest(name: &str) -> Option<&'static str> {
    NEAREST.iter().find(|(_, theirs)| theirs.contains(&name)).map(|&(ours, _)| ours)
}

/// These change no IR.
pub(crate) fn is_idle(pass: &str) -> bool {
    pass == "verify" || pass.starts_with("require<") || pass.starts_with("invalidate<")
}

/// These allow what our pass never does, or forbid it.
pub(crate) fn is_idle_option(pass: &str, option: &str) -> bool {
    matches!((pass, option), ("instcombine", "no-verify-fixpoint") | ("sroa", "preserve-cfg" | "modify-cfg"))
}

#[cfg(test)]
mod tests {
    use super::NEAREST;
    use crate::{PASSES, parse_pipeline};

    fn read(text: &str) -> Result<String, String> {
        let names = |all: Vec<crate::Invocation>| Vec::from_iter(all.iter().map(|it| it.pass.name)).join(",");
        parse_pipeline(text, PASSES).map(names).map_err(|fault| fault.help.unwrap_or(fault.message))
    }

    #[test]
    fn each_suggestion_is_a_pipeline_and_stands_for_a_pass_that_we_lack() {
        for (ours, theirs) in NEAREST {
            assert!(read(ours).is_ok(), "{ours}");
            for name in *theirs {
                assert_eq!(read(name), Err(format!("that is LLVM's, and the nearest here is `{ours}`")));
            }
        }
    }

    #[test]
    fn adaptors_are_read_through_and_must_balance() {
        let text = "-passes=function<eager-inv>(sroa<modify-cfg>, loop-mssa(loop-rotate,licm), verify),dce";
        assert_eq!(read(text).unwrap(), "sroa,loop-rotate,licm,dce");
        assert_eq!(read("function(dce").unwrap_err(), "its `(` is not closed");
        assert_eq!(read("dce,gvn)").unwrap_err(), "this `)` closes nothing");
    }
}
