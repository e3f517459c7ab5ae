//! The reverse chain on a GPU, through wgpu. Clouds stay on the device from the first step to the last.

mod batch;
mod device;

use batch::Batch;
pub use device::{Gpu, GpuError};

use super::DiffusionError;
use super::chain::{Chain, Frames, Start};
use super::denoiser::{Denoiser, Layer};
use super::matrix::LANES;
use super::model::Model;
use super::sample::{SampleOrder, SampledCloud, Sampling};
use super::schedule::Convention;

/// A model's denoiser, compiled and uploaded.
pub struct GpuDenoiser {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    stages: Vec<Stage>,
    /// Multiply-adds for one point and one step.
    cost_per_point: usize,
}

/// One dispatch of a step.
struct Stage {
    pipeline: wgpu::ComputePipeline,
    weights: wgpu::Buffer,
    outputs: usize,
}

impl GpuDenoiser {
    pub fn new(gpu: &Gpu, model: &Model) -> Self {
        let entry = |binding, ty, has_dynamic_offset| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None },
            count: None,
        };
        let storage =
            (1..7).map(|binding| entry(binding, wgpu::BufferBindingType::Storage { read_only: binding != 3 }, false));
        let entries: Vec<_> = storage.chain([entry(0, wgpu::BufferBindingType::Uniform, true)]).collect();
        let layout =
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let descriptor = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&layout)], ..Default::default() };
        let pipeline_layout = gpu.device.create_pipeline_layout(&descriptor);
        let denoiser = &model.denoiser;
        let is_polar = model.schedule.convention == Convention::Polar;
        let stage = |entry_point, index, inputs, outputs| {
            Stage::new(gpu, &pipeline_layout, denoiser, entry_point, index, [inputs, outputs])
        };
        let mut width = if is_polar { Convention::Polar.input_length() } else { 3 };
        let mut stages = Vec::from_iter(is_polar.then(|| stage("polar", 0, 0, width)));
        for (index, layer) in denoiser.layers.iter().enumerate() {
            let entry_point = if index + 1 < denoiser.layers.len() { "hidden" } else { "last" };
            let outputs = layer.weights.outputs.next_multiple_of(4);
            stages.push(stage(entry_point, index, std::mem::replace(&mut width, outputs), outputs));
        }
        let cost_per_point = denoiser.layers.iter().map(|layer| layer.weights.inputs * layer.weights.outputs).sum();
        Self { gpu: gpu.clone(), layout, stages, cost_per_point }
    }

    /// The twin of [`Chain::run_on_cpu`], for clouds of equally many points. The chain is of the same model.
    pub async fn run(&self, chain: &Chain<'_>, starts: Vec<Start>) -> Result<Vec<Frames>, GpuError> {
        let mut clouds = Vec::with_capacity(starts.len());
        let mut starts = starts.into_iter().peekable();
        while let Some(first) = starts.peek() {
            self.gpu.check()?;
            let capacity = Batch::capacity(self, chain, first.points.len());
            clouds.extend(Batch::new(self, chain, starts.by_ref().take(capacity).collect()).run().await?);
        }
        Ok(clouds)
    }
}

impl Sampling<'_> {
    pub async fn on_gpu(
        &self,
        denoiser: &GpuDenoiser,
        orders: &[SampleOrder],
    ) -> Result<Vec<SampledCloud>, DiffusionError> {
        let (starts, pending): (Vec<_>, Vec<_>) =
            orders.iter().map(|&order| self.begin(order)).collect::<Result<_, _>>()?;
        let clouds = denoiser.run(&self.chain, starts).await?;
        Ok(pending.into_iter().zip(clouds).map(|(pending, frames)| self.finish(pending, frames)).collect())
    }
}

impl Stage {
    fn new(
        gpu: &Gpu,
        layout: &wgpu::PipelineLayout,
        denoiser: &Denoiser,
        entry_point: &str,
        index: usize,
        [inputs, outputs]: [usize; 2],
    ) -> Self {
        let Layer { weights, bias } = &denoiser.layers[index];
        let rows = (0..inputs).map(|input| (weights, input)).chain([(bias, 0)]);
        let values: Vec<_> =
            rows.flat_map(|(matrix, input)| (0..outputs).map(move |output| matrix.get(input, output))).collect();

        let (first_gate, gates) = (denoiser.first_strip(index) * LANES / 4, denoiser.gate_strips() * LANES / 4);
        let constants = [
            ("INPUTS", inputs),
            ("OUTPUTS", outputs / 4),
            ("FIRST_GATE", first_gate),
            ("FIRST_SHIFT", gates + first_gate),
            ("MODULATION", 2 * gates),
        ];
        let constants = constants.map(|(name, value)| format!("const {name} = {value}u;\n")).concat();
        let text = include_str!("layer.wgsl");
        let source = format!("{constants}const SLOPE = {}f;\n{text}", denoiser.slope(index));
        let module = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(source.into()) };
        let module = gpu.device.create_shader_module(module);
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(layout),
            module: &module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        });
        Self { pipeline, weights: gpu.upload(wgpu::BufferUsages::STORAGE, &values), outputs }
    }
}

impl Gpu {
    /// Room for `length` values of four bytes.
    fn buffer(&self, usage: wgpu::BufferUsages, length: usize) -> wgpu::Buffer {
        let (size, usage) = (4 * length as u64, usage | wgpu::BufferUsages::COPY_DST);
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Mapping at creation would panic on a lost device, where writing through the queue does nothing.
    fn upload<T: bytemuck::Pod>(&self, usage: wgpu::BufferUsages, values: &[T]) -> wgpu::Buffer {
        let buffer = self.buffer(usage, size_of_val(values) / 4);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(values));
        buffer
    }
}
