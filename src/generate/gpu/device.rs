//! Getting a GPU, waiting for it, and noticing when it fails.

use std::sync::{Arc, OnceLock};

use futures_channel::oneshot;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GpuError {
    #[error("no GPU is available ({0}). Use the CPU")]
    Unavailable(String),
    #[error("the GPU failed ({0}). Use the CPU")]
    Failed(String),
}

#[derive(Clone)]
pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    adapter: wgpu::AdapterInfo,
    /// The first error, or why the device was lost.
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    pub async fn open() -> Result<Self, GpuError> {
        let unavailable = |cause: &dyn ToString| GpuError::Unavailable(cause.to_string());
        if cfg!(target_arch = "wasm32") && !wgpu::util::is_browser_webgpu_supported().await {
            return Err(unavailable(&"this browser offers no WebGPU adapter"));
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(|_| unavailable(&"no adapter was found"))?;
        let (device, queue) =
            adapter.request_device(&wgpu::DeviceDescriptor::default()).await.map_err(|error| unavailable(&error))?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string().replace('\n', " ")))));
        device.set_device_lost_callback(move |_, message| drop(on_loss.set(format!("the device was lost: {message}"))));
        Ok(Self { device, queue, adapter: adapter.get_info(), failure })
    }

    /// Browsers may withhold it, which leaves it empty.
    pub fn name(&self) -> &str {
        &self.adapter.name
    }

    /// False for an emulator such as SwiftShader, which is far slower than the CPU back end.
    pub fn is_hardware(&self) -> bool {
        self.adapter.device_type != wgpu::DeviceType::Cpu
    }

    /// Frees the device at once. Work under way and later work fail as on a lost device.
    pub fn close(&self) {
        self.device.destroy();
    }

    /// Starts the commands. The result finishes when they have.
    pub(super) fn submit(&self, commands: wgpu::CommandEncoder) -> impl Future<Output = Result<(), GpuError>> {
        let index = self.queue.submit([commands.finish()]);
        let (done, signal) = oneshot::channel();
        self.queue.on_submitted_work_done(move || _ = done.send(()));
        self.wait(index, signal)
    }

    pub(super) async fn read(&self, buffer: &wgpu::Buffer) -> Result<Vec<f32>, GpuError> {
        let (done, signal) = oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = done.send(result));
        self.wait(None, signal).await?.map_err(|error| self.failed(&error))?;
        Ok(bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..).map_err(|error| self.failed(&error))?))
    }

    async fn wait<T>(
        &self,
        submission_index: Option<wgpu::SubmissionIndex>,
        signal: oneshot::Receiver<T>,
    ) -> Result<T, GpuError> {
        self.check()?;
        // A browser calls back by itself, and refuses to block.
        if cfg!(not(target_arch = "wasm32")) {
            let wait = wgpu::PollType::Wait { submission_index, timeout: None };
            self.device.poll(wait).map_err(|error| self.failed(&error))?;
        }
        let result = signal.await.map_err(|error| self.failed(&error))?;
        self.check().map(|()| result)
    }

    pub(super) fn check(&self) -> Result<(), GpuError> {
        self.failure.get().map_or(Ok(()), |cause| Err(GpuError::Failed(cause.clone())))
    }

    fn failed(&self, symptom: &dyn ToString) -> GpuError {
        GpuError::Failed(self.failure.get_or_init(|| symptom.to_string()).clone())
    }
}
