//! What is known about the cases: their ids, the tables joined to them, their groups and their patients.

mod ages;
pub mod cells;
mod columns;
pub mod groups;
pub mod ids;
pub mod join;
mod patients;
pub mod roles;
mod table_file;
pub mod words;

pub use columns::{Attribute, ColumnError, add_from_files, column, intersected, merge, site_column};
pub use patients::{PatientSource, Patients};
pub use table_file::TableFile;
