//! Keeps the findings that no simpler or stronger one explains.

use super::cells::Candidate;
use super::search::{Scale, Search};

const MAX_FINDINGS: usize = 5;
/// A candidate that the chosen ones determine so nearly has nothing to add.
const MIN_NEW_SHARE: f32 = 0.02;

/// A candidate, and what is left of it beside those that are chosen.
#[derive(Clone)]
struct Remaining<'a> {
    candidate: &'a Candidate,
    scale: Scale,
    first_strength: f32,
    sum: f32,
    /// Of its centred indicator's squared length.
    new_share: f32,
}

impl Remaining<'_> {
    fn strength(&self) -> f32 {
        if self.new_share < MIN_NEW_SHARE { 0.0 } else { self.scale.strength(self.sum / self.new_share.sqrt()) }
    }

    /// `overlap` is its sum of a unit direction, along which the shortfalls have `coefficient`.
    fn beside(&self, overlap: f32, coefficient: f32) -> Self {
        let length_squared = self.candidate.cases as f32 * (1.0 - self.scale.share);
        Self {
            sum: self.sum - coefficient * overlap,
            new_share: self.new_share - overlap * overlap / length_squared,
            ..*self
        }
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>() as f32
}

impl Search {
    /// What a candidate's indicator adds to those in `chosen`, at length 1.
    fn direction(&self, of: &Remaining, chosen: &[Vec<f32>]) -> Vec<f32> {
        let centred = |row| f32::from(self.cells.holds(&of.candidate.groups, row)) - of.scale.share;
        let mut direction: Vec<f32> = (0..self.shortfalls.len()).map(centred).collect();
        for known in chosen {
            let overlap = dot(known, &direction);
            direction.iter_mut().zip(known).for_each(|(own, known)| *own -= overlap * known);
        }
        let length = dot(&direction, &direction).sqrt();
        direction.iter().map(|value| value / length).collect()
    }

    /// Takes the strongest candidate, takes its effect out of the scores, and goes on while another is still beyond
    /// `critical`. An intersection gives way to a single group that it adds too little to. Each comes with its strength.
    pub fn findings(&self, critical: f32) -> Vec<(&Candidate, f32)> {
        let mut sums = Vec::new();
        self.cells.sums([&self.shortfalls], &mut sums);
        let mut remaining: Vec<Remaining> = (self.candidates.iter())
            .map(|(candidate, scale)| {
                let [sum] = sums[candidate.cell];
                Remaining { candidate, scale: *scale, first_strength: scale.strength(sum), sum, new_share: 1.0 }
            })
            .collect();
        let (mut found, mut chosen) = (Vec::new(), Vec::new());
        while found.len() < MAX_FINDINGS {
            remaining.retain(|of| of.strength() > critical);
            remaining.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
            let Some(strongest) = remaining.first() else { break };
            let explains = |single: &&Remaining| {
                let direction = self.direction(single, &chosen);
                let rows = (0..direction.len()).filter(|&row| self.cells.holds(&strongest.candidate.groups, row));
                let overlap = rows.map(|row| direction[row]).sum();
                strongest.beside(overlap, dot(&direction, &self.shortfalls)).strength() <= critical
            };
            let next = remaining.iter().filter(|of| of.candidate.groups.len() == 1).find(explains).unwrap_or(strongest);
            found.push((next.candidate, next.first_strength));
            let direction = self.direction(next, &chosen);
            let coefficient = dot(&direction, &self.shortfalls);
            self.cells.sums([&direction], &mut sums);
            remaining = remaining.iter().map(|of| of.beside(sums[of.candidate.cell][0], coefficient)).collect();
            chosen.push(direction);
        }
        found
    }
}
