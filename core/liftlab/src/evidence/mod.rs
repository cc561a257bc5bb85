//! What the steps of a history give a checker: their claims, their hints, and their certificates in words.

mod claims;
mod excerpts;
mod hints;
mod proof;

pub(crate) use self::claims::{claim_at, claiming_parts, claims, excerpt_at, subject_at, titled_claims};
pub use self::hints::HintFiles;
pub(crate) use self::hints::{file_stem, has_hints, hints};
pub(crate) use self::proof::{proof, reword};
