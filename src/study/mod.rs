//! Per-case scores: the hinge between reading masks and comparing groups.

mod columns;
mod first_seen;
mod pooling;
mod record;
mod score_files;
mod scores;
mod sheet;
mod write;

pub(crate) use columns::FORMAT;
pub use pooling::{PoolOptions, Pooled, Pooling, TableNames, pool, pool_files};
pub use record::{FailedCase, InputHash, Study};
pub use score_files::{Content, ScoreFiles, is_score_file_name};
pub use scores::{Score, Scores};
pub use sheet::{Sheet, is_score_table};
pub use write::per_case_csv;
