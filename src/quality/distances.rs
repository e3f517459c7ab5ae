//! Hands out squared distances row by row: from memory for a few thousand samples, and tile by tile for more.

use ndarray::Array2;

use super::OnProgress;
use super::linear::for_each_tile;
use super::space::Space;

/// Every distance among some samples.
pub struct Kept {
    /// By sample id.
    row_of: Vec<usize>,
    squared: Array2<f64>,
}

impl Kept {
    pub fn among(space: &Space, ids: &[usize], on_progress: OnProgress) -> Self {
        let mut row_of = vec![usize::MAX; space.count()];
        ids.iter().enumerate().for_each(|(row, &id)| row_of[id] = row);
        Self { row_of, squared: Distances { space, kept: None }.among(ids, on_progress) }
    }
}

#[derive(Clone, Copy)]
pub struct Distances<'a> {
    pub space: &'a Space,
    /// Must hold every sample that is asked for.
    pub kept: Option<&'a Kept>,
}

impl<'a> Distances<'a> {
    /// Calls `visit` with a position in `rows`, a first position in `columns` and the distances from there on.
    /// Without `columns`, each of `rows` meets those before it. Any one sample meets the others in their order.
    pub fn visit(
        self,
        rows: &[usize],
        columns: Option<&[usize]>,
        on_progress: OnProgress,
        mut visit: impl FnMut(usize, usize, &[f64]),
    ) {
        let (lower_only, columns) = (columns.is_none(), columns.unwrap_or(rows));
        if let Some(Kept { row_of, squared }) = self.kept {
            let columns: Vec<usize> = columns.iter().map(|&id| row_of[id]).collect();
            let mut values = Vec::with_capacity(columns.len());
            for (row, &id) in rows.iter().enumerate() {
                let source = squared.row(row_of[id]);
                values.clear();
                values.extend(columns[..if lower_only { row } else { columns.len() }].iter().map(|&at| source[at]));
                visit(row, 0, &values);
            }
            return;
        }
        for_each_tile(
            [rows.len(), columns.len()],
            self.space.tile_side(),
            lower_only,
            |tile| self.space.tile(rows, columns, tile),
            |tile, values| {
                for (offset, row) in values.rows().into_iter().enumerate() {
                    let row = row.to_slice().expect("rows are contiguous");
                    visit(
                        tile.rows.start + offset,
                        tile.columns.start,
                        if tile.lower_only { &row[..offset] } else { row },
                    );
                }
            },
            on_progress,
        );
    }

    pub fn among(self, ids: &[usize], on_progress: OnProgress) -> Array2<f64> {
        let mut squared = Array2::zeros((ids.len(), ids.len()));
        self.visit(ids, None, on_progress, |row, first_column, values| {
            for (column, &value) in (first_column..).zip(values) {
                squared[[row, column]] = value;
                squared[[column, row]] = value;
            }
        });
        squared
    }

    /// The distances among `ids`, unless they are in memory already. [`Self::or`] puts them to use.
    pub fn kept_among(self, ids: &[usize], on_progress: OnProgress) -> Option<Kept> {
        self.kept.is_none().then(|| Kept::among(self.space, ids, on_progress))
    }

    pub fn or(self, kept: Option<&'a Kept>) -> Self {
        Self { kept: self.kept.or(kept), ..self }
    }
}
