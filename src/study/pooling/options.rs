//! What the user has decided about the score tables.

use serde::{Deserialize, Serialize};

use crate::problem::{NameKind, Rename};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(default)]
pub struct PoolOptions {
    /// For each table, a name for its method.
    pub method_names: Vec<Option<String>>,
    /// Of methods, sites and structures. The last that applies holds.
    pub renames: Vec<Rename>,
    /// Each table is a site with its own case and patient ids.
    pub separate_sites: bool,
    /// Structures that the tables name differently are different ones.
    pub distinct_structures: bool,
    /// Whether a case that a method lacks is scored as missed, or is left out for every method.
    pub missing_as_zero: Option<bool>,
    /// The column of ids, in each table that has it.
    pub id_column: Option<String>,
    /// The paths of tables to leave out.
    pub unused_tables: Vec<String>,
}

impl PoolOptions {
    /// `own` is the name in the table, which may be empty, and `usual` what it is called unless it is renamed.
    pub(super) fn renamed(&self, of: NameKind, table: &str, own: &str, usual: &str) -> Option<&str> {
        let applies = |rename: &&Rename| match &rename.table {
            _ if rename.of != of || rename.to.trim().is_empty() => false,
            Some(path) => path == table && rename.from == own,
            None => rename.from == usual,
        };
        self.renames.iter().rev().find(applies).map(|rename| rename.to.trim())
    }
}
