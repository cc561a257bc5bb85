//! From the IR's names to C's.

use liftlab_ir::{Module, Value};

/// What compilers and the lifter call a value for want of a better name.
const GENERIC: &str = "add sub mul div rem and or xor shl shr lshr ashr inc dec neg not lnot conv call cmp tobool cond \
    arrayidx idxprom incdec spec value wide low test result retval merged choice address offset tmp exitcond brmerge";
/// Parts of a name that tell which pass made it, and nothing that a reader of the C needs.
const NOISE: &str = "addr lcssa in next fallback first ph preheader i epil prol vec frozen fr sroa peel lane pre be us \
    unr start sink guard part";
/// C's keywords, what compilers predefine, and what the printed file may define for itself.
const RESERVED: &str = "alignas alignof asm auto bool break case char const constexpr continue default do double else \
    enum extern false float for goto if inline int long nullptr register restrict return short signed sizeof static \
    static_assert struct switch thread_local true typedef typeof typeof_unqual union unsigned void volatile while \
    linux unix mips sun i386 MIPSEB MIPSEL R3000 R4000 MIN MAX copy_volatile fill_volatile";
/// What compilers work out for themselves, whatever body the file gives it. Those for floats may end in `f` or `l`.
const BUILT_IN: &str = "abs labs llabs ffs ffsl ffsll isascii isdigit isalnum isalpha islower isupper isspace toascii \
    tolower toupper atoi atol atoll strtol strtoul bcmp bcopy bzero index rindex memchr memrchr memcmp memcpy memccpy \
    memmove mempcpy memset stpcpy stpncpy strcat strchr strcmp strcasecmp strncasecmp strcpy strcspn strdup strndup strlen \
    strncat strncmp strncpy strnlen strpbrk strrchr strspn strstr printf fprintf sprintf snprintf puts fputs putchar \
    fputc fwrite malloc calloc realloc free alloca exit abort fabs sqrt cbrt pow exp exp2 expm1 log log2 log10 log1p sin \
    cos tan asin acos atan atan2 sinh cosh tanh floor ceil round trunc rint nearbyint lround lrint fmin fmax fmod fma \
    hypot copysign ldexp frexp modf remainder erf tgamma";

pub(crate) fn is_built_in(name: &str) -> bool {
    is_among(BUILT_IN, name) || name.strip_suffix(['f', 'l']).is_some_and(|stem| is_among(BUILT_IN, stem))
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

fn without_digits(word: &str) -> &str {
    word.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// `sum` of `sum2.0.lcssa`.
pub(crate) fn stem(name: &str) -> &str {
    without_digits(name.split('.').next().unwrap_or_default())
}

pub(crate) fn is_meaningful(name: &str) -> bool {
    !stem(name).is_empty() && !is_among(GENERIC, stem(name))
}

/// Whether C takes a name as it is. One that begins with two underscores, or one and a capital, may be a keyword or a macro.
pub(crate) fn is_identifier(name: &str) -> bool {
    let is_the_compilers = match name.as_bytes() {
        [b'_', second, ..] => *second == b'_' || second.is_ascii_uppercase(),
        _ => false,
    };
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !is_the_compilers
        && !name.starts_with("unaligned_")
        && !is_among(RESERVED, name)
}

/// The identifier that is nearest to a name.
pub(crate) fn identifier(name: &str, otherwise: &str) -> String {
    if is_identifier(name) {
        return name.to_owned();
    }
    let plain: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    let plain = plain.trim_matches('_');
    let candidates = [plain.to_owned(), format!("{plain}_"), format!("{otherwise}_{plain}")];
    match candidates.into_iter().find(|candidate| is_identifier(candidate)) {
        Some(found) if !plain.is_empty() => found,
        _ => otherwise.to_owned(),
    }
}

/// What to call the variable that holds a value: `i_tile` for `%i.0.tile`.
pub(crate) fn variable_name(module: &Module, value: Value, otherwise: &str) -> String {
    let name = module.name_text(value);
    let in_source = value.as_inst().and_then(|inst| module.origin(inst).variable);
    if let Some(variable) = in_source.map(|variable| module.text(variable)) {
        // A compiler numbers the second `i` of a function, which needs no number in a scope of its own.
        if !is_meaningful(name) || (!name.contains('.') && stem(name) == variable) {
            return identifier(variable, otherwise);
        }
    }
    let mut words = name.split('.');
    let first = words.next().unwrap_or_default();
    if matches!(stem(name), "" | "arrayidx" | "idxprom" | "conv" | "incdec") {
        return otherwise.to_owned();
    }
    let is_numbered_counter = matches!(stem(name), "i" | "j" | "k") && name.contains('.');
    let mut kept = vec![if is_meaningful(name) && !is_numbered_counter { first } else { stem(name) }];
    kept.extend(words.filter(|word| !without_digits(word).is_empty() && !is_among(NOISE, without_digits(word))));
    identifier(&kept.join("_"), otherwise)
}
