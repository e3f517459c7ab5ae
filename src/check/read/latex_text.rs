//! The text that a piece of LaTeX prints, with the author's own macros expanded.

use std::collections::HashMap;

use super::grid::TooLarge;
use super::markup::StyledText;

const BOLD: &str = "textbf mathbf boldsymbol bm pmb best";
const BOLD_SWITCHES: &str = "bf bfseries boldmath B";
const PLAIN_SWITCHES: &str = "mdseries normalfont unboldmath";
const RULES: &str = "hline midrule toprule bottomrule hdashline addlinespace";
const SILENT: &str = "tiny scriptsize footnotesize small normalsize large Large centering raggedright raggedleft \
    arraybackslash it itshape em rm sf sc tt scshape selectfont strut xspace relax noindent endhead endfirsthead \
    endfoot endlastfoot hfill ignorespaces unskip protect left right displaystyle scriptstyle morecmidrules";
const SPACES: &str = "quad qquad newline linebreak par enspace thinspace space";
/// Commands whose first arguments print nothing, by the number of those arguments.
const SKIPPED: [&str; 3] = [
    "cite citep citet ref label footnote tnote color cellcolor rowcolor textcolor colorbox rotatebox scalebox raisebox \
    parbox hspace vspace phantom hphantom vphantom arrayrulecolor noalign href end fontseries adjustbox",
    "resizebox rule setlength fontsize renewcommand fcolorbox",
    "specialrule",
];
const PARTIAL_RULES: &str = "cline cmidrule cdashline hhline Xhline";
const SYMBOLS: [(&str, &str); 15] = [
    ("pm textpm", "±"),
    ("uparrow textuparrow Uparrow", "↑"),
    ("downarrow textdownarrow Downarrow", "↓"),
    ("leq le leqslant", "≤"),
    ("geq ge geqslant", "≥"),
    ("textless lt", "<"),
    ("textgreater gt", ">"),
    ("dagger dag textdagger ddagger ddag", "†"),
    ("ast star", "*"),
    ("Delta", "Δ"),
    ("sigma", "σ"),
    ("times", "×"),
    ("cdot", "·"),
    ("textendash textemdash", "–"),
    ("checkmark cmark", "✓"),
];
const MAX_DEPTH: usize = 40;

fn among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// The name of the command whose backslash came before `text`, and the rest.
pub(super) fn command(text: &str) -> (&str, &str) {
    let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    text.split_at(if letters > 0 { letters } else { text.ceil_char_boundary(1) })
}

/// One argument and the rest. An unclosed brace takes everything.
pub(super) fn argument(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    if let Some(name) = text.strip_prefix('\\') {
        return text.split_at(1 + command(name).0.len());
    }
    let Some(inner) = text.strip_prefix('{') else { return text.split_at(text.ceil_char_boundary(1)) };
    let (mut depth, mut escaped) = (0_usize, false);
    for (at, byte) in inner.bytes().enumerate() {
        match byte {
            b'{' if !escaped => depth += 1,
            b'}' if !escaped && depth == 0 => return (&inner[..at], &inner[at + 1..]),
            b'}' if !escaped => depth -= 1,
            _ => {}
        }
        escaped = byte == b'\\' && !escaped;
    }
    (inner, "")
}

fn enclosed(text: &str, open: char, close: u8) -> Option<(&str, &str)> {
    let inner = text.trim_start_matches(' ').strip_prefix(open)?;
    let end = inner.bytes().take(200).position(|byte| byte == close)?;
    Some((&inner[..end], &inner[end + 1..]))
}

/// What follows a star and any optional arguments.
pub(super) fn skip_options(text: &str) -> &str {
    let mut text = text.strip_prefix('*').unwrap_or(text);
    while let Some((_, rest)) = enclosed(text, '[', b']') {
        text = rest;
    }
    text
}

/// What follows the width and column types of an environment, if it is a table's.
pub(super) fn skip_table_arguments<'a>(environment: &str, text: &'a str) -> Option<&'a str> {
    let count = match environment {
        "tabular" | "longtable" | "array" | "tblr" | "longtblr" | "NiceTabular" | "supertabular" | "xtabular" => 1,
        "tabular*" | "tabularx" | "tabulary" | "xltabular" => 2,
        _ => return None,
    };
    Some((0..count).fold(text, |text, _| argument(skip_options(text)).1))
}

#[derive(Default)]
pub(super) struct Rendered {
    pub text: StyledText,
    pub columns: usize,
    /// Negative when the cell reaches upwards.
    pub rows: isize,
    pub ruled: bool,
    /// An undefined macro such as `\ours`, which names the cell if nothing else does.
    unknown: String,
}

pub(super) struct Renderer<'a> {
    /// The number of arguments and the body.
    macros: HashMap<&'a str, (usize, &'a str)>,
    /// Macros may expand without end.
    bytes_left: usize,
}

impl<'a> Renderer<'a> {
    pub fn new(source_bytes: usize) -> Self {
        Self { macros: HashMap::new(), bytes_left: 100_000 + 20 * source_bytes.min(500_000) }
    }

    /// Reads the definition that follows `\newcommand` or `\def`, and returns the rest.
    pub fn define(&mut self, text: &'a str) -> &'a str {
        let (name, rest) = argument(text.strip_prefix('*').unwrap_or(text));
        let parameters = rest.bytes().take(18).take_while(|byte| *byte == b'#' || byte.is_ascii_digit()).count();
        let declared = enclosed(rest, '[', b']').and_then(|(count, _)| count.trim().parse().ok());
        let (body, rest) = argument(skip_options(&rest[parameters..]));
        self.macros.insert(name.trim().trim_start_matches('\\'), (declared.unwrap_or(parameters / 2).min(9), body));
        rest
    }

    pub fn render(&mut self, source: &str) -> Result<Rendered, TooLarge> {
        let mut out = Rendered::default();
        self.write(source, &mut false, &mut out, 0)?;
        if out.text.text.trim().is_empty() {
            out.text.push(&out.unknown, false);
        }
        Ok(out)
    }

    fn write(&mut self, mut rest: &str, bold: &mut bool, out: &mut Rendered, depth: usize) -> Result<(), TooLarge> {
        self.bytes_left = self.bytes_left.checked_sub(rest.len() + 1).filter(|_| depth < MAX_DEPTH).ok_or(TooLarge)?;
        while let Some(at) = rest.find(['\\', '{', '}', '$', '~', '^', '_']) {
            out.text.push(&rest[..at].replace("---", "—").replace("--", "–"), *bold);
            let (special, after) = (&rest[at..], &rest[at + 1..]);
            rest = match special.as_bytes()[0] {
                b'\\' => self.run_command(after, bold, out, depth + 1)?,
                b'{' => self.write_argument(special, *bold, out, depth)?,
                b'^' | b'_' => {
                    out.text.open_script();
                    let rest = self.write_argument(after, *bold, out, depth)?;
                    out.text.close_script();
                    rest
                }
                b'~' => {
                    out.text.push(" ", false);
                    after
                }
                _ => after,
            };
        }
        out.text.push(&rest.replace("---", "—").replace("--", "–"), *bold);
        Ok(())
    }

    fn write_argument<'t>(
        &mut self,
        text: &'t str,
        mut bold: bool,
        out: &mut Rendered,
        depth: usize,
    ) -> Result<&'t str, TooLarge> {
        let (inner, rest) = argument(text);
        self.write(inner, &mut bold, out, depth + 1)?;
        Ok(rest)
    }

    fn expand<'t>(&mut self, count: usize, body: &str, mut rest: &'t str) -> Result<(String, &'t str), TooLarge> {
        let mut arguments = Vec::new();
        for _ in 0..count {
            let (found, after) = argument(rest);
            arguments.push(found);
            rest = after;
        }
        let mut parts = body.split('#');
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let index = part.bytes().next().map(|digit| usize::from(digit.wrapping_sub(b'1')));
            match index.and_then(|index| arguments.get(index)) {
                Some(found) => expanded.extend([found, &part[1..]]),
                None => expanded.extend(["#", part]),
            }
            if expanded.len() > self.bytes_left {
                return Err(TooLarge);
            }
        }
        Ok((expanded, rest))
    }

    fn run_command<'t>(
        &mut self,
        text: &'t str,
        bold: &mut bool,
        out: &mut Rendered,
        depth: usize,
    ) -> Result<&'t str, TooLarge> {
        let (name, mut rest) = command(text);
        if let Some(&(count, body)) = self.macros.get(name) {
            let (expanded, rest) = self.expand(count, body, rest)?;
            self.write(&expanded, bold, out, depth)?;
            return Ok(rest);
        }
        let skip = |text: &'t str, count: usize| (0..count).fold(text, |text, _| argument(skip_options(text)).1);
        match name {
            "multicolumn" => {
                out.columns = argument(rest).0.trim().parse().unwrap_or(1);
                rest = skip(rest, 2);
            }
            "multirow" | "multirowcell" => {
                let (rows, after) = argument(skip_options(rest));
                out.rows = rows.trim().parse::<f32>().map_or(1, |rows| rows.round() as isize);
                rest = skip_options(if name == "multirow" { argument(after).1 } else { after });
            }
            "begin" => {
                let (environment, after) = argument(rest);
                rest = skip_table_arguments(environment, after).unwrap_or(after);
            }
            "fontseries" if argument(rest).0.starts_with('b') => {
                *bold = true;
                rest = skip(rest, 1);
            }
            "\\" => {
                out.text.push(" ", false);
                rest = skip_options(rest);
            }
            "%" | "&" | "#" | "_" | "$" | "{" | "}" => out.text.push(name, *bold),
            " " | "," | ";" | ":" | "\n" => out.text.push(" ", false),
            _ if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || among(name, SILENT) => {}
            _ if among(name, BOLD) => rest = self.write_argument(rest, true, out, depth)?,
            _ if among(name, BOLD_SWITCHES) || among(name, PLAIN_SWITCHES) => *bold = among(name, BOLD_SWITCHES),
            _ if among(name, SPACES) => out.text.push(" ", false),
            _ if among(name, RULES) => (out.ruled, rest) = (true, skip_options(rest)),
            _ if among(name, PARTIAL_RULES) => {
                let after = skip_options(rest);
                (out.ruled, rest) = (true, skip(enclosed(after, '(', b')').map_or(after, |(_, rest)| rest), 1));
            }
            _ => {
                if let Some(index) = SKIPPED.iter().position(|names| among(name, names)) {
                    rest = skip(rest, index + 1);
                } else if let Some((_, symbol)) = SYMBOLS.iter().find(|(names, _)| among(name, names)) {
                    out.text.push(symbol, *bold);
                } else {
                    name.clone_into(&mut out.unknown);
                    rest = skip_options(rest);
                }
            }
        }
        Ok(rest)
    }
}

/// For a short fragment inside another format. One nested too deeply stays as it is.
pub(super) fn inline(source: &str) -> StyledText {
    Renderer::new(source.len()).render(source).map_or_else(
        |TooLarge| {
            let mut raw = StyledText::default();
            raw.push(source, false);
            raw
        },
        |rendered| rendered.text,
    )
}
