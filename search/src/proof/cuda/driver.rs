//! Opens GPUs and launches the kernel, through cudarc. Every failure becomes a plain message.

use std::fmt;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUdevice_attribute, CUevent_flags, CUresult};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DriverError, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;

use super::layout::{
    CHILD_WORDS, Image, PATTERN_WORDS, RECORD_WORDS, Record, THREADS_PER_BLOCK, WARPS_PER_BLOCK,
};
use crate::Error;

pub(super) const PTX: &str = include_str!("kernel/search.ptx");
/// What the PTX needs: CUDA 12.0, and Turing.
const LEAST_DRIVER: i32 = 12_000;
const LEAST_CAPABILITY: (i32, i32) = (7, 5);
/// Problems with very long lists use fewer warps, to keep within this.
const MAX_LIST_BYTES: usize = 1 << 30;
const TASKS_PER_WARP: usize = 4;

const NO_DRIVER: &str = "the NVIDIA driver is missing";
const NO_DEVICE: &str = "the NVIDIA driver finds no GPU; is CUDA_VISIBLE_DEVICES hiding it?";

/// An NVIDIA GPU with the kernel loaded. It has agreed with the CPU on a set of fixed searches.
#[derive(Clone, Debug)]
pub struct Gpu {
    context: Arc<CudaContext>,
    kernel: CudaFunction,
    name: String,
    capability: (i32, i32),
    multiprocessors: usize,
    /// As many as can run at once.
    blocks: usize,
}

fn explain(error: DriverError) -> String {
    let meaning = match error.0 {
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => "it is out of memory".into(),
        CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => "the NVIDIA driver is too old".into(),
        _ => error
            .error_string()
            .map_or("unknown error".into(), |text| text.to_string_lossy()),
    };
    format!("{meaning} (CUDA error {})", error.0 as u32)
}

/// Loads the driver, and counts its GPUs.
#[allow(unsafe_code)]
pub(super) fn count() -> Result<usize, Error> {
    let refuse = |message: &str| Err(Error::Device(message.to_owned()));
    // SAFETY: this loads the system's CUDA library, as any call to cudarc would. Those panic if
    // there is none.
    if !unsafe { sys::is_culib_present() } {
        return refuse(&format!("{NO_DRIVER}: libcuda cannot be loaded"));
    }
    let mut version = 0;
    // SAFETY: the pointer is valid. Every driver has this function, and allows it before `cuInit`.
    let asked = unsafe { sys::cuDriverGetVersion(&mut version) }.result();
    if asked.is_ok() && version < LEAST_DRIVER {
        let (major, minor) = (version / 1000, version % 1000 / 10);
        return refuse(&format!(
            "the NVIDIA driver is too old: it has CUDA {major}.{minor}, and gatesmith needs 12.0 (driver 525)"
        ));
    }
    match asked.and_then(|()| CudaContext::device_count()) {
        Ok(count @ 1..) => Ok(count as usize),
        Ok(_) | Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => refuse(NO_DEVICE),
        Err(DriverError(CUresult::CUDA_ERROR_STUB_LIBRARY)) => {
            refuse(&format!("{NO_DRIVER}: libcuda is only the toolkit's stub"))
        }
        Err(error) => refuse(&format!(
            "the NVIDIA driver cannot start: {}",
            explain(error)
        )),
    }
}

impl Gpu {
    /// Call [`count`] first.
    pub(super) fn open(number: usize) -> Result<Self, Error> {
        let failed = |error| Error::Device(format!("cannot open GPU {number}: {}", explain(error)));
        let context = CudaContext::new(number).map_err(failed)?;
        let name = context.name().map_err(failed)?;
        let capability = context.compute_capability().map_err(failed)?;
        if capability < LEAST_CAPABILITY {
            let (major, minor) = capability;
            return Err(Error::Device(format!(
                "GPU {number} ({name}) is too old: it has compute capability {major}.{minor}, and gatesmith needs 7.5; CUDA_VISIBLE_DEVICES can leave it out"
            )));
        }
        let module = context.load_module(Ptx::from_src(PTX)).map_err(failed)?;
        let kernel = module.load_function("search").map_err(failed)?;
        let multiprocessors = context
            .attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
            .map_err(failed)? as usize;
        let resident = kernel
            .occupancy_max_active_blocks_per_multiprocessor(THREADS_PER_BLOCK, 0, None)
            .map_err(failed)? as usize;
        Ok(Self {
            context,
            kernel,
            name,
            capability,
            multiprocessors,
            blocks: (multiprocessors * resident).max(1),
        })
    }

    /// The model.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The compute capability, major and minor.
    pub fn capability(&self) -> (i32, i32) {
        self.capability
    }

    /// How many streaming multiprocessors it has.
    pub fn multiprocessors(&self) -> usize {
        self.multiprocessors
    }

    /// How many subtrees it searches at once.
    pub fn warps(&self) -> usize {
        self.blocks * WARPS_PER_BLOCK
    }

    fn failed(&self, action: &str, error: DriverError) -> Error {
        Error::Device(format!("{self} failed {action}: {}", explain(error)))
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GPU {} ({})", self.context.ordinal(), self.name)
    }
}

/// One size of one problem in a GPU's memory. The buffers are the kernel's parameters.
pub(super) struct Launcher<'a> {
    pub gpu: &'a Gpu,
    stream: Arc<CudaStream>,
    blocks: usize,
    problem: CudaSlice<u32>,
    partner_starts: CudaSlice<u32>,
    partners: CudaSlice<u32>,
    savings: CudaSlice<u8>,
    patterns: CudaSlice<u32>,
    offers: CudaSlice<u16>,
    children: CudaSlice<u32>,
    tasks: CudaSlice<u32>,
    reports: CudaSlice<u32>,
    taken: CudaSlice<u32>,
}

impl<'a> Launcher<'a> {
    pub fn new(gpu: &'a Gpu, image: &Image) -> Result<Self, Error> {
        Self::upload(gpu, image).map_err(|error| gpu.failed("to take the problem", error))
    }

    fn upload(gpu: &'a Gpu, image: &Image) -> Result<Self, DriverError> {
        let (stream, room) = (gpu.context.default_stream(), image.room);
        let blocks = (MAX_LIST_BYTES / (WARPS_PER_BLOCK * room.bytes())).clamp(1, gpu.blocks);
        let warps = blocks * WARPS_PER_BLOCK;
        let launcher = Self {
            gpu,
            blocks,
            problem: stream.clone_htod(&image.problem)?,
            partner_starts: stream.clone_htod(&image.partner_starts)?,
            partners: stream.clone_htod(&image.partners)?,
            savings: stream.clone_htod(image.savings)?,
            patterns: stream.alloc_zeros(warps * room.patterns * PATTERN_WORDS)?,
            offers: stream.alloc_zeros(warps * room.offers)?,
            children: stream.alloc_zeros(warps * room.children * CHILD_WORDS)?,
            tasks: stream.alloc_zeros(warps * TASKS_PER_WARP * RECORD_WORDS)?,
            reports: stream.alloc_zeros(warps * TASKS_PER_WARP * RECORD_WORDS)?,
            taken: stream.alloc_zeros(1)?,
            stream,
        };
        launcher.stream.synchronize()?;
        Ok(launcher)
    }

    /// The most tasks in one launch.
    pub fn capacity(&self) -> usize {
        self.tasks.len() / RECORD_WORDS
    }

    /// Works on some tasks for about `slice` clock cycles, and returns a report for each.
    pub fn launch(&mut self, tasks: &[Record], slice: u32) -> Result<Vec<Record>, Error> {
        self.run(tasks, slice)
            .map_err(|error| self.gpu.failed("during a search", error))
    }

    #[allow(unsafe_code)]
    fn run(&mut self, tasks: &[Record], slice: u32) -> Result<Vec<Record>, DriverError> {
        let (stream, count) = (&self.stream, tasks.len() as u32);
        stream.memcpy_htod(tasks.as_flattened(), &mut self.tasks)?;
        stream.memset_zeros(&mut self.reports)?;
        stream.memset_zeros(&mut self.taken)?;
        let blocks = tasks.len().div_ceil(WARPS_PER_BLOCK).min(self.blocks);
        let config = LaunchConfig {
            grid_dim: (blocks as u32, 1, 1),
            block_dim: (THREADS_PER_BLOCK, 1, 1),
            shared_mem_bytes: 0,
        };
        let mut launch = stream.launch_builder(&self.gpu.kernel);
        launch
            .arg(&self.problem)
            .arg(&self.partner_starts)
            .arg(&self.partners)
            .arg(&self.savings)
            .arg(&mut self.patterns)
            .arg(&mut self.offers)
            .arg(&mut self.children)
            .arg(&self.tasks)
            .arg(&mut self.reports)
            .arg(&mut self.taken)
            .arg(&count)
            .arg(&slice);
        // SAFETY: these are the parameters of `search` in search.cu, in order. Each list has room
        // for the worst case of every warp, the copy above checked that the tasks fit, and the
        // kernel checks each step of a task's path.
        unsafe { launch.launch(config) }?;
        // Waiting on the stream would spin on a core that a CPU thread could use.
        let finished = stream.record_event(Some(CUevent_flags::CU_EVENT_BLOCKING_SYNC))?;
        finished.synchronize()?;

        let mut reports = vec![[0; RECORD_WORDS]; tasks.len()];
        let words = reports.as_flattened_mut();
        let copied = stream.memcpy_dtoh(&self.reports.slice(..words.len()), words);
        // The copy is asynchronous, and cudarc does not wait for it.
        stream.synchronize().and(copied).map(|()| reports)
    }
}
