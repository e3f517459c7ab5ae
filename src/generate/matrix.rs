//! The SIMD matrix products behind every network here. At these sizes faer and ndarray are slower in WebAssembly.

use fearless_simd::{Level, dispatch, f32x16, i32x16, prelude::*};

pub const LANES: usize = 16;
pub type Lanes = [f32; LANES];

/// Products take their rows, and transposed products their columns, in multiples of this.
pub const ROW_MULTIPLE: usize = 4;

/// An `inputs` x `outputs` matrix, stored as strips of 16 outputs so that a product reads it in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    pub inputs: usize,
    pub outputs: usize,
    /// The last strip is padded with zeros.
    pub strips: Vec<Lanes>,
}

impl Weights {
    pub fn from_fn(inputs: usize, outputs: usize, mut value: impl FnMut(usize, usize) -> f32) -> Self {
        let mut strips = Vec::with_capacity(inputs * outputs.div_ceil(LANES));
        for first in (0..outputs).step_by(LANES) {
            strips.extend((0..inputs).map(|input| -> Lanes {
                std::array::from_fn(|lane| if first + lane < outputs { value(input, first + lane) } else { 0.0 })
            }));
        }
        Self { inputs, outputs, strips }
    }

    #[inline]
    pub fn get(&self, input: usize, output: usize) -> f32 {
        self.strips[output / LANES * self.inputs + input][output % LANES]
    }

    pub fn strip_count(&self) -> usize {
        self.outputs.div_ceil(LANES)
    }

    /// Takes the padding as inputs too, so that it applies to a product's rows as they are.
    pub fn transposed(&self) -> Self {
        Self::from_fn(self.strip_count() * LANES, self.inputs, |output, input| self.get(input, output))
    }

    /// The product of any number of rows, each `inputs` long. Rows of the result are `outputs` long.
    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let count = rows.len() / self.inputs;
        let mut padded = rows.to_vec();
        padded.resize(count.next_multiple_of(ROW_MULTIPLE) * self.inputs, 0.0);
        let mut product = Vec::new();
        dispatch!(Level::new(), simd => self.multiply(simd, &padded, &mut product, Unchanged));
        let rows = product.chunks(self.strip_count()).take(count);
        rows.flat_map(|row| &row.as_flattened()[..self.outputs]).copied().collect()
    }

    /// Sets `product` to `rows` times the matrix, each strip of each row passed through `finish`.
    #[inline(always)]
    pub fn multiply<S: Simd>(&self, simd: S, rows: &[f32], product: &mut Vec<Lanes>, finish: impl Finish) {
        product.resize(rows.len() / self.inputs * self.strip_count(), [0.0; LANES]);
        // Eight registers of sums keep the arithmetic units busy and leave room for the operands.
        if S::f32s::LEN == 4 {
            self.multiply_by::<S, 2>(simd, rows, product, finish);
        } else {
            self.multiply_by::<S, ROW_MULTIPLE>(simd, rows, product, finish);
        }
    }

    #[inline(always)]
    fn multiply_by<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        rows: &[f32],
        product: &mut [Lanes],
        finish: impl Finish,
    ) {
        let (inputs, strip_count) = (self.inputs, self.strip_count());
        for (strip, weights) in self.strips.chunks_exact(inputs).enumerate() {
            // With every slice cut to this one opaque length, the compiler drops the inner loop's bounds check.
            // That check costs V8 registers, and up to three quarters of the speed.
            let weights = &weights[..std::hint::black_box(inputs)];
            for (block, values) in rows.chunks_exact(ROWS * inputs).enumerate() {
                let mut block_rows = [values; ROWS];
                for (row, slot) in block_rows.iter_mut().enumerate() {
                    *slot = &values[row * inputs..][..weights.len()];
                }
                let mut sums = [f32x16::splat(simd, 0.0); ROWS];
                for input in 0..weights.len() {
                    let weights = load(simd, &weights[input]);
                    for row in 0..ROWS {
                        sums[row] = weights.mul_add(block_rows[row][input], sums[row]);
                    }
                }
                for (offset, sums) in sums.into_iter().enumerate() {
                    let row = block * ROWS + offset;
                    finish.finish(simd, row, strip, sums).store_array(&mut product[row * strip_count + strip]);
                }
            }
        }
    }

    /// Becomes `rowsᵀ products`: the gradient of a product's weights, given that of its result.
    #[inline(always)]
    pub fn set_to_gradient<S: Simd>(&mut self, simd: S, rows: &[f32], products: &[Lanes]) {
        if S::f32s::LEN == 4 {
            self.set_to_gradient_by::<S, 2>(simd, rows, products);
        } else {
            self.set_to_gradient_by::<S, ROW_MULTIPLE>(simd, rows, products);
        }
    }

    #[inline(always)]
    fn set_to_gradient_by<S: Simd, const INPUTS: usize>(&mut self, simd: S, rows: &[f32], products: &[Lanes]) {
        let (inputs, strip_count) = (self.inputs, self.strip_count());
        let mut column: Vec<Lanes> = Vec::new();
        for (strip, gradient) in self.strips.chunks_exact_mut(inputs).enumerate() {
            column.clear();
            column.extend(products[strip..].iter().step_by(strip_count));
            for (block, gradient) in gradient.as_chunks_mut::<INPUTS>().0.iter_mut().enumerate() {
                let mut sums = [f32x16::splat(simd, 0.0); INPUTS];
                for (row, product) in rows.chunks_exact(inputs).zip(&column) {
                    let (values, product) = (&row.as_chunks::<INPUTS>().0[block], load(simd, product));
                    for input in 0..INPUTS {
                        sums[input] = product.mul_add(values[input], sums[input]);
                    }
                }
                for input in 0..INPUTS {
                    sums[input].store_array(&mut gradient[input]);
                }
            }
        }
    }
}

/// What happens to a product's sums while they are still in registers.
pub trait Finish {
    fn finish<S: Simd>(&self, simd: S, row: usize, strip: usize, sums: f32x16<S>) -> f32x16<S>;
}

pub struct Unchanged;

impl Finish for Unchanged {
    #[inline(always)]
    fn finish<S: Simd>(&self, _: S, _: usize, _: usize, sums: f32x16<S>) -> f32x16<S> {
        sums
    }
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x16<S> {
    f32x16::load_array_ref(simd, lanes)
}

/// Within a few units in the last place, for powers up to 60 of either sign. Beyond that it saturates.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, power: f32x16<S>) -> f32x16<S> {
    // Adding 1.5 x 2^23 rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let limit = f32x16::splat(simd, 60.0);
    let power = power.abs().simd_gt(limit).select(limit.copysign(power), power);
    let shifted = power.mul_add(std::f32::consts::LOG2_E, ROUNDER);
    let rest = (shifted - ROUNDER).mul_add(-std::f32::consts::LN_2, power);
    let mut series = f32x16::splat(simd, 1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, coefficient);
    }
    ((shifted.bitcast::<i32x16<S>>() << 23) + series.bitcast::<i32x16<S>>()).bitcast()
}
