//! The lowest of a row of parabolas (Felzenszwalb and Huttenlocher), which gives nearest distances in linear time.

struct Parabola {
    centre: f64,
    height: f64,
    lowest_from: f64,
}

#[derive(Default)]
pub struct Envelope {
    parabolas: Vec<Parabola>,
    cursor: usize,
}

impl Envelope {
    /// Takes (centre, height) pairs in order of their centres. An infinite height is no parabola.
    pub fn rebuild(&mut self, parabolas: impl Iterator<Item = (f64, f64)>) {
        self.parabolas.clear();
        self.cursor = 0;
        for (centre, height) in parabolas.filter(|(_, height)| height.is_finite()) {
            let mut lowest_from = f64::NEG_INFINITY;
            while let Some(last) = self.parabolas.last() {
                lowest_from = ((height - last.height) / (centre - last.centre) + centre + last.centre) / 2.0;
                if lowest_from > last.lowest_from {
                    break;
                }
                self.parabolas.pop();
            }
            self.parabolas.push(Parabola { centre, height, lowest_from });
        }
    }

    /// Positions must be asked for in increasing order.
    pub fn lowest_at(&mut self, position: f64) -> f64 {
        while self.parabolas.get(self.cursor + 1).is_some_and(|next| next.lowest_from < position) {
            self.cursor += 1;
        }
        self.parabolas.get(self.cursor).map_or(f64::INFINITY, |lowest| {
            let offset = position - lowest.centre;
            offset * offset + lowest.height
        })
    }
}
