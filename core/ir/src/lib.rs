//! The IR of liftlab. This crate is internal: use `liftlab`.
