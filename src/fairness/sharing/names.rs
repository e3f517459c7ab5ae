//! The names that a shareable report holds. One that is not known to be safe is replaced by a number.

use serde::{Deserialize, Serialize};

use crate::cases::roles::looks_identifying;
use crate::fairness::options::KeptName;
use crate::optic::{CUP, DISC, RIM};
use crate::problem::Problem;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SharedName {
    /// As the study has it.
    pub name: String,
    /// As the report has it.
    pub shown_as: String,
    /// It may come from a file's name, or looks like an identifier, so it is numbered unless the user keeps it.
    pub needs_keeping: bool,
    /// It needs keeping, and the user has not kept it.
    pub is_numbered: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SharedAttribute {
    pub name: SharedName,
    pub groups: Vec<SharedName>,
}

/// For the user to see before a report is saved. It holds what the report does not, and is no part of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct SharedNames {
    pub methods: Vec<SharedName>,
    pub structures: Vec<SharedName>,
    pub attributes: Vec<SharedAttribute>,
    /// What the adjusted gaps hold equal.
    pub covariates: Vec<SharedName>,
    /// Attributes and covariates that were asked for, and are left out because they identify patients.
    pub withheld_attributes: Vec<String>,
}

/// segfair's own names, and the usual numbers of labels.
pub fn is_own_structure(name: &str) -> bool {
    [CUP, RIM, DISC, "foreground"].contains(&name) || name.parse::<i16>().is_ok_and(|label| label.unsigned_abs() < 1000)
}

/// `noun` makes the numbered names: `method 1`. `is_given` says which names are known not to come from a file's.
pub fn share<'a>(
    noun: &str,
    names: impl IntoIterator<Item = &'a String>,
    is_given: impl Fn(&String) -> bool,
    kept: &[KeptName],
) -> Result<Vec<SharedName>, Problem> {
    let mut shared: Vec<SharedName> = Vec::new();
    for name in names {
        let needs_keeping = !is_given(name) || looks_identifying(name);
        let chosen = kept.iter().rev().find(|kept| kept.name == *name).map(|kept| kept.shown_as.trim());
        let shown_as = chosen.filter(|chosen| !chosen.is_empty()).unwrap_or(if needs_keeping { "" } else { name });
        if !shown_as.is_empty() && shared.iter().any(|other| other.shown_as == shown_as) {
            return Err(Problem::new(format!(
                "two {noun}s would be called {shown_as:?} in the report. Give each its own name"
            )));
        }
        shared.push(SharedName {
            name: name.clone(),
            shown_as: shown_as.into(),
            needs_keeping,
            is_numbered: shown_as.is_empty(),
        });
    }
    for index in 0..shared.len() {
        if shared[index].is_numbered {
            let mut numbered = (index + 1..).map(|number| format!("{noun} {number}"));
            let free = numbered.find(|name| shared.iter().all(|other| other.shown_as != *name));
            shared[index].shown_as = free.unwrap_or_default();
        }
    }
    Ok(shared)
}
