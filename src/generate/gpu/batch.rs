//! Clouds that go through the chain together, and their buffers.

use wgpu::BufferUsages;

use super::{GpuDenoiser, GpuError};
use crate::generate::chain::{Chain, Frames, Start};
use crate::optic::outline::Point;

/// What one workgroup of `layer.wgsl` takes.
const TILE_POINTS: usize = 128;
const TILE_CHANNELS: usize = 64;

/// Half of WebGPU's default limit for a binding.
const MAX_BUFFER_VALUES: usize = 16 << 20;
const MAX_BATCH_CLOUDS: usize = 256;
/// Multiply-adds in one submission, or one step if that is more: about 50 ms on an integrated GPU. Long submissions
/// stall the screen and trip drivers' watchdogs.
const SUBMISSION_COST: u64 = 10_000_000_000;
/// WebGPU's default alignment for a dynamic offset, in values of four bytes.
const STEP_STRIDE: usize = 64;

pub struct Batch<'a> {
    denoiser: &'a GpuDenoiser,
    chain: &'a Chain<'a>,
    starts: Vec<Start>,
    /// Points in each cloud, and in the whole batch, padded to what the kernel takes at once.
    cloud_points: usize,
    points: usize,
    steps_per_submission: usize,
    /// All rows, then all columns, then all z.
    clouds: wgpu::Buffer,
    /// One such layout for each step of a submission.
    noise: wgpu::Buffer,
    bind_groups: Vec<wgpu::BindGroup>,
    scratch: [wgpu::Buffer; 2],
}

impl<'a> Batch<'a> {
    /// How many clouds of `points` keep every buffer within its limit.
    pub fn capacity(denoiser: &GpuDenoiser, chain: &Chain, points: usize) -> usize {
        let widest = denoiser.stages.iter().map(|stage| stage.outputs).fold(3 * (chain.steps.len() + 1), usize::max);
        (MAX_BUFFER_VALUES / widest / points.next_multiple_of(TILE_POINTS)).clamp(1, MAX_BATCH_CLOUDS)
    }

    pub fn new(denoiser: &'a GpuDenoiser, chain: &'a Chain, starts: Vec<Start>) -> Self {
        let gpu = &denoiser.gpu;
        let cloud_points = starts[0].points.len().next_multiple_of(TILE_POINTS);
        let points = starts.len() * cloud_points;
        let affordable = SUBMISSION_COST / (points as u64 * denoiser.cost_per_point as u64);
        let steps_per_submission = affordable.clamp(1, chain.steps.len() as u64) as usize;

        let mut steps = vec![[0u32; STEP_STRIDE]; chain.steps.len()];
        for (index, (fields, step)) in steps.iter_mut().zip(&chain.steps).enumerate() {
            let first_noise = index % steps_per_submission * 3 * points / 4;
            fields[..3].copy_from_slice(&[step.of_point, step.of_output, step.of_noise].map(f32::to_bits));
            fields[3..7].copy_from_slice(&[index, first_noise, points / 4, cloud_points / 4].map(|count| count as u32));
        }
        let steps = gpu.upload(BufferUsages::UNIFORM, steps.as_flattened());
        let mut initial = vec![0.0; 3 * points];
        for (cloud, start) in starts.iter().enumerate() {
            scatter(&mut initial, cloud * cloud_points, start.points.iter().copied());
        }
        let clouds = gpu.upload(BufferUsages::STORAGE | BufferUsages::COPY_SRC, &initial);
        let latents: Vec<_> = starts.iter().flat_map(|start| &start.latent).copied().collect();
        let of_latent = chain.denoiser.from_latent.apply(&latents);
        let with_centre = |(modulation, start): (&[f32], &Start)| {
            [modulation, &chain.convention.cup_centre(&start.latent), &[0.0; 2]].concat()
        };
        let of_latent: Vec<_> =
            of_latent.chunks(chain.denoiser.from_latent.outputs).zip(&starts).flat_map(with_centre).collect();
        let of_latent = gpu.upload(BufferUsages::STORAGE, &of_latent);
        let of_time = gpu.upload(BufferUsages::STORAGE, &chain.of_time);
        let noise = gpu.buffer(BufferUsages::STORAGE, steps_per_submission * 3 * points);
        // Stages write to these two in turn.
        let scratch = [0, 1].map(|parity| {
            let widest = denoiser.stages.iter().skip(parity).step_by(2).map(|stage| stage.outputs).max();
            gpu.buffer(BufferUsages::STORAGE, widest.unwrap_or(1) * points)
        });

        let bind_group = |index: usize| {
            let inputs = if index == 0 { &clouds } else { &scratch[(index - 1) % 2] };
            let outputs = if index + 1 == denoiser.stages.len() { &clouds } else { &scratch[index % 2] };
            let step = wgpu::BufferBinding { buffer: &steps, offset: 0, size: wgpu::BufferSize::new(32) };
            let storage = [&denoiser.stages[index].weights, inputs, outputs, &of_time, &of_latent, &noise];
            let resources =
                [wgpu::BindingResource::Buffer(step)].into_iter().chain(storage.map(wgpu::Buffer::as_entire_binding));
            let entries: Vec<_> =
                (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &denoiser.layout,
                entries: &entries,
            })
        };
        let bind_groups = (0..denoiser.stages.len()).map(bind_group).collect();
        Self {
            denoiser,
            chain,
            starts,
            cloud_points,
            points,
            steps_per_submission,
            clouds,
            noise,
            bind_groups,
            scratch,
        }
    }

    pub async fn run(mut self) -> Result<Vec<Frames>, GpuError> {
        let (gpu, step_count, frame_length) = (&self.denoiser.gpu, self.chain.steps.len(), 3 * self.points);
        let traced = self.starts.iter().any(|start| start.traced);
        let frame_count = if traced { step_count + 1 } else { 1 };
        let frames = gpu.buffer(BufferUsages::MAP_READ, frame_count * frame_length);
        let mut earlier = None;
        for first in (0..step_count).step_by(self.steps_per_submission) {
            let steps = first..step_count.min(first + self.steps_per_submission);
            self.upload_noise(steps.clone());
            let mut commands = gpu.device.create_command_encoder(&Default::default());
            let keep_frame = |commands: &mut wgpu::CommandEncoder, frame: usize| {
                commands.copy_buffer_to_buffer(&self.clouds, 0, &frames, (4 * frame * frame_length) as u64, None);
            };
            if traced {
                for step in steps.clone() {
                    keep_frame(&mut commands, step);
                    self.encode(&mut commands, step..step + 1);
                }
            } else {
                self.encode(&mut commands, steps.clone());
            }
            if steps.end == step_count {
                keep_frame(&mut commands, frame_count - 1);
            }
            // One submission runs while the next is prepared, and no more are queued.
            if let Some(earlier) = earlier.replace(gpu.submit(commands)) {
                earlier.await?;
            }
        }
        let values = gpu.read(&frames).await?;
        // A browser would otherwise hold them until it collects garbage.
        self.scratch.iter().chain([&self.noise, &frames]).for_each(wgpu::Buffer::destroy);

        let frames_of = |(cloud, start): (usize, &Start)| {
            let points = cloud * self.cloud_points..cloud * self.cloud_points + start.points.len();
            let gather =
                |frame: &[f32]| points.clone().map(|at| [0, 1, 2].map(|axis| frame[axis * self.points + at])).collect();
            values.chunks(frame_length).skip(if start.traced { 0 } else { frame_count - 1 }).map(gather).collect()
        };
        Ok(self.starts.iter().enumerate().map(frames_of).collect())
    }

    /// Noise is drawn on the CPU, so that a seed means the same on both back ends.
    fn upload_noise(&mut self, steps: std::ops::Range<usize>) {
        let steps = &self.chain.steps[steps];
        if steps.iter().all(|step| step.of_noise == 0.0) {
            return;
        }
        let mut values = vec![0.0; steps.len() * 3 * self.points];
        for (_, values) in steps.iter().zip(values.chunks_mut(3 * self.points)).filter(|(step, _)| step.of_noise != 0.0)
        {
            for (cloud, start) in self.starts.iter_mut().enumerate() {
                scatter(
                    values,
                    cloud * self.cloud_points,
                    std::iter::repeat_with(&mut start.noise).take(start.points.len()),
                );
            }
        }
        self.denoiser.gpu.queue.write_buffer(&self.noise, 0, bytemuck::cast_slice(&values));
    }

    fn encode(&self, commands: &mut wgpu::CommandEncoder, steps: std::ops::Range<usize>) {
        let mut pass = commands.begin_compute_pass(&Default::default());
        for step in steps {
            for (stage, bind_group) in self.denoiser.stages.iter().zip(&self.bind_groups) {
                pass.set_pipeline(&stage.pipeline);
                pass.set_bind_group(0, bind_group, &[(4 * STEP_STRIDE * step) as u32]);
                pass.dispatch_workgroups(
                    (self.points / TILE_POINTS) as u32,
                    stage.outputs.div_ceil(TILE_CHANNELS) as u32,
                    1,
                );
            }
        }
    }
}

/// Writes points into three planes, from index `first` of each.
fn scatter(planes: &mut [f32], first: usize, points: impl Iterator<Item = Point>) {
    let plane_length = planes.len() / 3;
    for (at, point) in (first..).zip(points) {
        for (axis, value) in point.into_iter().enumerate() {
            planes[axis * plane_length + at] = value;
        }
    }
}
