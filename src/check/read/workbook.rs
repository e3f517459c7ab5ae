//! What a workbook shows and its values lack: bold, and the decimals that a number is printed with.

use std::io::Cursor;

use calamine::{Reader, Style, Xlsx, XlsxError};

use crate::formats::table::{Grid, Row};

/// A number in a format such as `0.0000` or `0.0%`.
fn as_shown(text: &str, style: &Style) -> Option<String> {
    let code = style.number_format.as_ref()?.format_code.split([';', '_']).next()?;
    let (digits, percent) = code.strip_suffix('%').map_or((code, ""), |digits| (digits, "%"));
    let (_, zeros) =
        digits.split_once("0.").filter(|(_, zeros)| zeros.len() < 16 && zeros.bytes().all(|it| it == b'0'))?;
    let number = text.parse::<f64>().ok()? * if percent.is_empty() { 1.0 } else { 100.0 };
    Some(format!("{number:.*}{percent}", zeros.len()))
}

/// `sheets` were read from `bytes`, which has checked the workbook's size.
pub(super) fn apply_styles(bytes: &[u8], sheets: &mut [Grid]) -> Result<(), XlsxError> {
    let mut workbook = Xlsx::new(Cursor::new(bytes))?;
    for sheet in sheets {
        let mut cells = workbook.worksheet_cells_reader(&sheet.sheet)?;
        let mut rows: Vec<Vec<String>> = sheet.rows.iter().map(Row::to_vec).collect();
        while let Some((row, column, style)) = cells.next_style_id()? {
            let text = rows.get_mut(row as usize).and_then(|row| row.get_mut(column as usize));
            let Some((text, style)) = text.zip(cells.styles().get(style)) else { continue };
            if let Some(shown) = as_shown(text, style) {
                *text = shown;
            }
            if style.font.as_ref().is_some_and(calamine::Font::is_bold) && !text.starts_with("<b>") {
                text.insert_str(0, "<b>");
            }
        }
        sheet.rows = rows.into_iter().map(Row::from_iter).collect();
    }
    Ok(())
}
