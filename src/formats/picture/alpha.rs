//! What transparency means in a mask.

use std::collections::BTreeSet;

/// Rewrites the colours of runs so that alpha can be ignored, and says what it changed.
pub fn flatten(runs: &mut [(u32, [u16; 4])], white: u16) -> Option<&'static str> {
    let &(_, first) = runs.first()?;
    let one_colour = runs.iter().all(|(_, pixel)| pixel[..3] == first[..3]);
    let one_alpha = runs.iter().all(|(_, pixel)| pixel[3] == first[3]);
    // Some programs leave alpha at 0 throughout. But one colour, all of it hidden, is an empty mask.
    if one_alpha && (first[3] > 0 || !one_colour) {
        return None;
    }
    let colours = |hidden: bool| -> BTreeSet<[u16; 3]> {
        let chosen = runs.iter().filter(|(_, pixel)| (pixel[3] == 0) == hidden);
        chosen.map(|&(_, [red, green, blue, _])| [red, green, blue]).collect()
    };
    let (hidden, visible) = (colours(true), colours(false));
    if one_colour || visible.len() == 1 && visible.contains(&[0; 3]) {
        runs.iter_mut().for_each(|(_, pixel)| *pixel = [pixel[3]; 4]);
        return Some("The mask was read from the alpha channel.");
    }
    // Black where it is free, so that an empty mask has the same background as the others.
    let mut candidates = [[0; 3], [white; 3]].into_iter().chain((1..white).map(|level| [level; 3]));
    let background = candidates.find(|colour| !visible.contains(colour)).unwrap_or([0; 3]);
    if hidden.iter().all(|&colour| colour == background) {
        return None;
    }
    runs.iter_mut().filter(|(_, pixel)| pixel[3] == 0).for_each(|(_, pixel)| pixel[..3].copy_from_slice(&background));
    Some("Transparent pixels were read as background.")
}
