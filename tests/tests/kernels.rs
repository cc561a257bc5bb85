//! What clang makes of the kernels: we print it without loss, and transform it without changing what it does.

use fastrand::Rng;
use liftlab_ir::print;
use liftlab_test_tools::{Tool, kernels};
use liftlab_tests::{Argument, apply, editor, observe};

#[test]
fn printing_loses_nothing_but_debug_information() {
    let Some((clang, opt)) = Tool::llvm("clang").zip(Tool::llvm("opt")) else { return };
    let seen_by_llvm = |text: &str| {
        let printed = opt.text(&["-S", "--strip-debug"], text);
        printed.lines().map(|line| line.split(" ; preds").next().unwrap().trim_end().to_owned()).collect::<Vec<_>>()
    };
    let flags: [&[&str]; 3] = [&["-O0", "-g"], &["-O3", "-g"], &["-O2", "--target=mips-linux-gnu"]];
    for (kernel, flags) in kernels().iter().zip(flags.iter().cycle()) {
        let text = clang.emit_ir(&kernel.path, flags);
        assert_eq!(seen_by_llvm(&print(&editor(&text))), seen_by_llvm(&text), "{}", kernel.name);
    }
}

#[test]
fn transforms_apply_where_expected_and_keep_the_results() {
    let Some((clang, opt)) = Tool::llvm("clang").zip(Tool::llvm("opt")) else { return };
    let transforms = [
        ("", "mem2reg,instcombine,gvn,licm,simplifycfg,dce"),
        ("full", "loop-unroll<full>"),
        ("partial", "loop-unroll<count=3;remainder=none>"),
        ("runtime", "loop-unroll<count=4;remainder=epilog>"),
        ("runtime", "loop-unroll<count=3;remainder=prolog>"),
        ("jam", "loop-unroll-and-jam<count=3>"),
        ("float-iv", "float-iv"),
        ("hardware", "hardware-loops"),
        ("bogus", "loop-bogus-cf"),
        ("extract", "loop-extract"),
        ("pipeline", "loop-pipeline"),
        ("inline", "inline"),
        ("specialize", "specialize"),
        ("flatten", "flatten-cfg"),
        ("const-loads", "fold-const-loads"),
        ("lower-gep", "lower-gep"),
    ];
    let mut rng = Rng::with_seed(1);
    let [a, b] = [(); 2].map(|()| Vec::from_iter((0..32 << 10).map(|_| rng.u8(..))));
    for (kernel, turn) in kernels().iter().zip((0..3).cycle()) {
        let text = clang.emit_ir(&kernel.path, &["-O0"]);
        let results = |module: &liftlab_ir::Module| {
            [0, 1, 4, 7].map(|n| {
                observe(module, "kernel", &[Argument::Buffer(&a), Argument::Buffer(&b), Argument::Int(n)], 1 << 20)
                    .unwrap()
            })
        };
        let expected = results(&editor(&text));
        for (index, (tag, pipeline)) in transforms.into_iter().enumerate() {
            let mut edit = editor(&text);
            let applied = !apply(&mut edit, pipeline).last().unwrap().changed.is_empty();
            assert!(applied || !kernel.expects(tag), "{pipeline} declined {}", kernel.name);
            // Most kernels take most transforms, so the later ones take turns.
            if tag.is_empty() || (applied && (index < 7 || index % 3 == turn)) {
                opt.text(&["-passes=verify", "-disable-output"], &print(&edit));
                assert!(results(&edit) == expected, "{pipeline} changed what {} does", kernel.name);
            }
        }
    }
}
