//! A row of cells in one piece of text. A string for each cell would take five times the file's size.

use std::ops::Index;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Row {
    text: Box<str>,
    /// Where each cell ends. A table is at most 256 MiB.
    ends: Box<[u32]>,
}

impl Row {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn get(&self, column: usize) -> Option<&str> {
        (column < self.len()).then(|| &self[column])
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        (0..self.len()).map(|column| &self[column])
    }

    pub fn to_vec(&self) -> Vec<String> {
        self.iter().map(String::from).collect()
    }
}

impl Index<usize> for Row {
    type Output = str;

    #[inline]
    fn index(&self, column: usize) -> &str {
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[column] as usize]
    }
}

impl<Cell: AsRef<str>> FromIterator<Cell> for Row {
    fn from_iter<Cells: IntoIterator<Item = Cell>>(cells: Cells) -> Self {
        // Knowing the whole length first leaves no spare room in either part.
        let cells: Vec<Cell> = cells.into_iter().collect();
        let mut text = String::with_capacity(cells.iter().map(|cell| cell.as_ref().len()).sum());
        let push = |cell: &Cell| {
            text.push_str(cell.as_ref());
            text.len() as u32
        };
        Self { ends: cells.iter().map(push).collect(), text: text.into() }
    }
}

impl std::fmt::Debug for Row {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}
