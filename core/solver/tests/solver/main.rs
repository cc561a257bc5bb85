//! The solver through its public interface.

mod normal_forms;
mod obligations;
mod queries;
