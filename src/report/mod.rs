//! Results to text, CSV, JSON, LaTeX, Markdown and HTML.

pub mod escape;
