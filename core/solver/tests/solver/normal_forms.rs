//! What must be the same term without any solving, and how terms are printed.

use liftlab_solver::{BitVec, Model, Term, Terms};

fn three_words() -> (Terms, [Term; 3]) {
    let mut t = Terms::new();
    let words = ["a", "b", "c"].map(|name| t.var(name, 32));
    (t, words)
}

/// Builds a term from nested calls, as in `term!(t, (add a (int 32 1)))`.
macro_rules! term {
    ($t:ident, ($op:ident $($operand:tt)*)) => { term!(@ $t $op [] $($operand)*) };
    ($t:ident, $leaf:expr) => { $leaf };
    (@ $t:ident $op:ident [$($done:ident)*] $next:tt $($rest:tt)*) => {{
        let operand = term!($t, $next);
        term!(@ $t $op [$($done)* operand] $($rest)*)
    }};
    (@ $t:ident $op:ident [$($done:ident)*]) => { $t.$op($($done),*) };
}
pub(crate) use term;

macro_rules! same {
    ($t:ident, $left:tt, $right:tt) => {
        let (left, right) = (term!($t, $left), term!($t, $right));
        assert_eq!(left, right, "{} is not {}", $t.display(left), $t.display(right));
    };
}

#[test]
fn polynomials() {
    let (mut t, [a, b, c]) = three_words();
    let [one, two, four] = [1, 2, 4].map(|value| t.int(32, value));
    same!(t, (add (add a one) one), (add a two));
    same!(t, (mul (mul a b) c), (mul b (mul c a)));
    same!(t, (shl a two), (mul four a));
    same!(t, (mul (add a b) (sub a b)), (sub (mul a a) (mul b b)));
    same!(t, (sub a (mul (udiv a b) b)), (urem a b));
    same!(t, (add (not a) one), (neg a));
    same!(t, (or (shl a two) one), (add (mul a four) one));
    same!(t, (eq (add b (mul four (add a one))) (add b (shl a two))), (bool false));
    same!(t, (eq (mul four a) (add (mul four b) two)), (bool false));
    same!(t, (eq (add a c) (add b c)), (eq b a));
}

#[test]
fn connectives_and_choices() {
    let (mut t, [a, b, c]) = three_words();
    let (p, zero, one) = (t.var("p", 1), t.int(32, 0), t.int(32, 1));
    same!(t, (and (and a b) (and c a)), (and c (and b a)));
    same!(t, (xor (xor a b) (not a)), (not b));
    same!(t, (or a (and a b)), a);
    same!(t, (and p (not p)), (bool false));
    same!(t, (ite (not p) a (ite p b c)), (ite p b a));
    same!(t, (ne (ite p one zero) zero), p);
    same!(t, (ne (zext p 32) zero), p);
    same!(t, (slt (sext a 64) (sext b 64)), (slt a b));
    same!(t, (ult (urem a (int 32 8)) (int 32 8)), (bool true));
    same!(t, (trunc (mul (sext a 64) (add (zext b 64) (int 64 1))) 32), (add (mul a b) a));
}

#[test]
fn bytes_join_to_the_term_that_they_came_from() {
    let (mut t, [a, b, c]) = three_words();
    let words = [
        a,
        term!(t, (add (mul a b) c)),
        term!(t, (xor a (lshr b (int 32 3)))),
        term!(t, (ite (ult a b) c a)),
        term!(t, (sext (add a b) 64)),
        term!(t, (zext (add a b) 64)),
        term!(t, (ashr a (int 32 5))),
        term!(t, (ashr a (int 32 7))),
        term!(t, (ashr a (int 32 15))),
        term!(t, (lshr a (int 32 7))),
        term!(t, (and (add a b) (int 32 0xffff_fffc))),
        term!(t, (shl a (int 32 8))),
    ];
    for word in words {
        let bytes: Vec<Term> = (0..t.width(word) / 8).map(|index| t.extract(word, 8 * index, 8)).collect();
        let upwards = bytes.iter().copied().reduce(|low, high| t.concat(high, low)).unwrap();
        let downwards = bytes.iter().copied().rev().reduce(|high, low| t.concat(high, low)).unwrap();
        same!(t, upwards, word);
        same!(t, downwards, word);
    }
}

#[test]
fn printing() {
    let (mut t, [a, b, c]) = three_words();
    let long = term!(t, (udiv (add (mul a b) (sub c (int 32 100_000))) (int 32 3)));
    for (term, text) in [
        (term!(t, (sle (sub (sub b a) (int 32 1)) c)), "c >=s b - a - 1"),
        (term!(t, (and (ne a b) (ult (and a b) c))), "a != b && (a & b) <u c"),
        (term!(t, (lshr a (int 32 4))), "zext32(a[31:4])"),
        (term!(t, (xor (shl long a) long)), "$1 ^ ($1 << a) where $1 = (c + a*b - 100000) /u 3"),
    ] {
        assert_eq!(t.display(term).to_string(), text);
    }
}

#[test]
fn deep_terms_need_little_stack() {
    let work = || {
        let (mut t, [a, b, _]) = three_words();
        let deep = (0..10_000).fold(a, |x, _| term!(t, (add (xor x b) a)));
        let expected = (0..10_000).fold(3u32, |x, _| (x ^ 5).wrapping_add(3));
        let (byte, three) = (t.trunc(deep, 8), t.int(32, 3));
        let instance = t.substitute(&[byte], &[(a, three)])[0];
        let mut model = Model::new();
        model.set(b, BitVec::new(32, 5));
        assert_eq!(model.eval(&t, instance), BitVec::new(8, expected.into()));
        assert!(t.display(deep).to_string().contains(" where $1 = "));
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}
