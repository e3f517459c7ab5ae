//! Errors whose remedy each host words: a core's [`Problem`], or a choice that only these jobs offer.

use crate::problem::{Problem, Remedy};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WayOut {
    /// Go on without the files that give no sample.
    SkipUnreadable,
    /// Give a network to find the features.
    Network,
    /// Call the scored method what the printed table calls it.
    MethodName,
    /// Score the files as a cohort.
    Study,
}

/// The host's words follow the cause directly.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Refusal {
    pub cause: String,
    pub way_out: WayOut,
}

/// The error and its causes on one line, with any remedy in the host's words.
pub fn message(
    error: &anyhow::Error,
    remedy_words: impl Fn(&Remedy) -> String,
    way_out_words: impl Fn(WayOut) -> &'static str,
) -> String {
    let part = |cause: &(dyn std::error::Error + 'static)| match (cause.downcast_ref(), cause.downcast_ref()) {
        (Some(problem), _) => Problem::worded(problem, &remedy_words),
        (_, Some(Refusal { cause, way_out })) => format!("{cause} {}", way_out_words(*way_out)),
        _ => cause.to_string(),
    };
    error.chain().map(part).collect::<Vec<_>>().join(": ")
}
