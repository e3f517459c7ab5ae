//! Keeps text from users' files as text in every output format.

use std::borrow::Cow;
use std::fmt::Write;

/// Whether a spreadsheet would run the cell as a formula, once any apostrophes in front are taken off.
fn is_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    let starts_as_one = bare.starts_with(['\t', '\r']) || bare.trim_start().starts_with(['=', '+', '-', '@']);
    starts_as_one && !bare.parse::<f64>().is_ok_and(f64::is_finite)
}

/// A CSV cell that a spreadsheet shows instead of running. Quoting is the CSV writer's job.
pub fn spreadsheet(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`spreadsheet`].
pub fn from_spreadsheet(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| is_formula(text)).unwrap_or(cell)
}

/// Text on one line, with no control characters for a terminal to act on.
pub fn line(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// For element content and quoted attribute values.
pub fn html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#39;")
}

/// For inline text and table cells in GitHub-flavoured Markdown.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in line(text).chars() {
        if "\\`*_[]<>|#&~$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// For text and table cells that pdfLaTeX compiles with no package. A character that it has no glyph for would stop
/// the run, so it is written as its code point.
pub fn latex(text: &str) -> String {
    let mut escaped = String::new();
    for c in line(text).chars() {
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            // At the start of a row, `\\` would take these as its arguments.
            '[' | ']' | '*' => escaped.extend(['{', c, '}']),
            '-' if escaped.ends_with('-') => escaped.push_str("{}-"),
            '\\' => escaped.push_str(r"\textbackslash{}"),
            '~' => escaped.push_str(r"\textasciitilde{}"),
            '^' => escaped.push_str(r"\textasciicircum{}"),
            '<' => escaped.push_str(r"\textless{}"),
            '>' => escaped.push_str(r"\textgreater{}"),
            '|' => escaped.push_str(r"\textbar{}"),
            '↑' => escaped.push_str(r"$\uparrow$"),
            '↓' => escaped.push_str(r"$\downarrow$"),
            '×' => escaped.push_str(r"$\times$"),
            '±' => escaped.push_str(r"$\pm$"),
            '−' => escaped.push_str("$-$"),
            '≤' => escaped.push_str(r"$\leq$"),
            '≥' => escaped.push_str(r"$\geq$"),
            '²' => escaped.push_str("$^2$"),
            '³' => escaped.push_str("$^3$"),
            '\u{a0}' => escaped.push('~'),
            ' '..='~' | '–' | '—' | '‘' | '’' | '“' | '”' => escaped.push(c),
            'À'..='ž' if !LETTERS_LATEX_LACKS.contains(c) => escaped.push(c),
            _ => write!(escaped, "{{[}}U+{:04X}{{]}}", c as u32).expect("a String takes any text"),
        }
    }
    escaped
}

/// Latin letters that LaTeX's default font encoding cannot set.
const LETTERS_LATEX_LACKS: &str = "ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų";

/// One path component that is valid on Windows, macOS and Linux, and is not hidden. Distinct texts may share a name.
pub fn file_name(text: &str) -> String {
    const MAX_BYTES: usize = 120;
    let safe: String = text.chars().map(|c| if c.is_alphanumeric() || "-_.+".contains(c) { c } else { '_' }).collect();
    let name = safe[..safe.floor_char_boundary(MAX_BYTES)].trim_start_matches(['.', '-']).trim_end_matches('.');
    let stem = name.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let windows_device = matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL")
        || matches!(stem.as_bytes(), [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']);
    if name.is_empty() || windows_device { format!("_{name}") } else { name.into() }
}
