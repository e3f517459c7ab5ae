//! The Adam optimiser (Kingma and Ba, 2015).

use fearless_simd::{Level, dispatch, prelude::*};

use crate::generate::denoiser::Denoiser;
use crate::generate::matrix::{LANES, Lanes, load};

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.99;
/// Added to gradients, so that the averages of idle weights never become subnormal, which is slow.
const FLOOR: f32 = 1e-15;

pub struct Adam {
    /// Running averages of the gradient and of its square.
    moments: Vec<[Lanes; 2]>,
    updates: i32,
}

impl Adam {
    pub fn new(denoiser: &Denoiser) -> Self {
        Self {
            moments: vec![[[0.0; LANES]; 2]; denoiser.tensors().map(|tensor| tensor.strips.len()).sum()],
            updates: 0,
        }
    }

    pub fn update(&mut self, denoiser: &mut Denoiser, gradient: &Denoiser, rate: f32) {
        self.updates += 1;
        let rate = rate * (1.0 - SQUARE_DECAY.powi(self.updates)).sqrt() / (1.0 - MEAN_DECAY.powi(self.updates));
        dispatch!(Level::new(), simd => self.update_with(simd, denoiser, gradient, rate));
    }

    #[inline(always)]
    fn update_with<S: Simd>(&mut self, simd: S, denoiser: &mut Denoiser, gradient: &Denoiser, rate: f32) {
        let mut moments = self.moments.iter_mut();
        for (weights, gradient) in denoiser.tensors_mut().zip(gradient.tensors()) {
            for ((weights, gradient), [means, squares]) in
                weights.strips.iter_mut().zip(&gradient.strips).zip(&mut moments)
            {
                let gradient = load(simd, gradient) + FLOOR;
                let mean = (load(simd, means) - gradient).mul_add(MEAN_DECAY, gradient);
                let square = (load(simd, squares) - gradient * gradient).mul_add(SQUARE_DECAY, gradient * gradient);
                (mean / (square.sqrt() + 1e-8)).mul_add(-rate, load(simd, weights)).store_array(weights);
                mean.store_array(means);
                square.store_array(squares);
            }
        }
    }
}
