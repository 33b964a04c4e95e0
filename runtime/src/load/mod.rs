//! Programs whose source arrives at run time.

mod compare;
mod files;
mod interface;
mod limits;
mod read;
mod source;
mod version;

pub use interface::{Declaration, Entry, Interface, Reading, RustParameter};
pub use source::Source;

use crate::build::{Built, KernelObject};
use crate::launch::{Argument, Function, GridSource, ProgramOrigin, Supplier, launch_from};
use crate::{Device, Queue, Result};
use clbind_model::shape::Fingerprint;
use clbind_model::{Number, checks::Variant};
use files::{FileSnapshot, Files};
use std::fmt;
use std::sync::Arc;
use version::Version;

/// The state inside the type that `#[kernel(program = ...)]` generates.
#[derive(Clone)]
pub struct Loaded {
    version: Arc<Version>,
    /// The device that loads and reloads build for.
    device: Device,
    /// The files that the last load read, even if it failed.
    snapshot: Arc<FileSnapshot>,
}

#[allow(
    missing_docs,
    clippy::missing_errors_doc,
    reason = "public only for generated code"
)]
impl Loaded {
    /// Reads a source, compares it with `interface`, and builds it for the queue's device.
    pub fn load(queue: &Queue, interface: &'static Interface, source: Source) -> Result<Self> {
        let (version, snapshot) =
            read_and_build(queue.device(), interface, &Arc::new(source), None);
        Ok(Self {
            version: version?,
            device: queue.device().clone(),
            snapshot,
        })
    }

    /// Builds the source that the `#[kernel]` attribute embedded at compile time, for the queue's device.
    pub fn built_in(queue: &Queue, interface: &'static Interface) -> Result<Self> {
        let version = Version::new(interface, None);
        version.build(queue.device(), None)?;
        Ok(Self {
            version: Arc::new(version),
            device: queue.device().clone(),
            snapshot: Arc::default(),
        })
    }

    /// Loads the source again if one of its files has changed, and returns whether it did.
    pub fn reload(&mut self) -> Result<bool> {
        let Some((source, _)) = self
            .version
            .source
            .as_ref()
            .filter(|_| self.snapshot.has_changed())
        else {
            return Ok(false);
        };
        let current = Some(&*self.version);
        let (version, snapshot) =
            read_and_build(&self.device, self.version.interface, source, current);
        self.snapshot = snapshot;
        self.version = version?;
        Ok(true)
    }

    /// Launches the kernel of the loaded source that belongs to `declaration`, which is a function in the
    /// `extern` block of `#[kernel]`.
    ///
    /// # Safety
    /// The conditions of [`launch`](crate::launch::launch) must hold, and `arguments` must have the types
    /// that `declaration` gives.
    #[track_caller]
    #[inline]
    pub unsafe fn launch(
        &self,
        queue: &Queue,
        declaration: &'static Declaration,
        function: &Function,
        grid: GridSource,
        arguments: &mut [Argument<'_>],
    ) -> Result<()> {
        let instance = &declaration.instance;
        let supplier = (&*self.version, declaration);
        // The declaration's address is part of the key under which queues cache the kernel object. A function of the
        // same name in another program has the same `instance.id`, but was not compared with this version's source.
        let address = std::ptr::from_ref(declaration).addr() as u128;
        let id = instance
            .id
            .with(u128::from(self.version.id) << 64 | address);
        // SAFETY: the caller vouches for the arguments, and a version supplies only kernels that it has
        // compared with `declaration`.
        unsafe {
            launch_from(
                std::panic::Location::caller(),
                ProgramOrigin {
                    id: &id,
                    supplier: Some(&supplier),
                },
                queue,
                instance,
                function,
                grid,
                arguments,
            )
        }
    }
}

/// Reads and builds a new version of a source. The snapshot of its files is returned even if that fails.
fn read_and_build(
    device: &Device,
    interface: &'static Interface,
    source: &Arc<Source>,
    replaced: Option<&Version>,
) -> (Result<Arc<Version>>, Arc<FileSnapshot>) {
    let files = Files::of(source);
    let built = Version::read(interface, source, &files)
        .and_then(|version| version.build(device, replaced).map(|()| version));
    (built.map(Arc::new), Arc::new(files.snapshot.take()))
}

impl Supplier for (&Version, &'static Declaration) {
    fn kernel_name(&self) -> &str {
        let (version, declaration) = *self;
        let Some(entry) = version.entry(declaration) else {
            return declaration.name;
        };
        match &version.source {
            Some((source, _)) => source.kernel_of(entry),
            None => entry.kernel,
        }
    }

    fn source_id(&self) -> u128 {
        let (version, declaration) = *self;
        let built_in = declaration
            .built_in
            .map_or(0, |(instance, _)| instance.id.0);
        let source = version
            .source
            .as_ref()
            .map_or(built_in, |(_, text)| text.id());
        Fingerprint(source).with_text(self.kernel_name()).0
    }

    fn kernel(
        &self,
        queue: &Queue,
        values: &[Number],
        variant: Option<Variant>,
    ) -> Result<(KernelObject, Arc<Built>)> {
        let (version, declaration) = *self;
        version.kernel(declaration, queue, values, variant)
    }
}

impl fmt::Debug for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(self.version.interface.name)
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}
