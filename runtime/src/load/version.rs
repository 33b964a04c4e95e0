//! One version of a loaded program's source, with all that is built from it.

use super::compare::compare;
use super::files::Files;
use super::interface::{Declaration, Entry, Interface};
use super::limits::check_fits;
use super::read::{ParsedSource, bindable, show};
use super::source::Source;
use crate::build::{
    self, Built, Instance, KernelObject, KernelSignature, Mirror, Programs, Signatures,
};
use crate::error::{Error, Result, error};
use crate::lock::lock;
use crate::queue::{QueueLock, WeakQueue};
use crate::{Device, ErrorKind, Queue};
use bumpalo::Bump;
use clbind_model::{Number, checks::Variant};
use clbind_syntax::{Request, Unit};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// One version of a loaded program. Each successful load or reload makes a new one.
pub(super) struct Version {
    /// A number that no other version in this process has had.
    pub id: u64,
    pub interface: &'static Interface,
    /// The source and what was parsed from it, or `None` for the source that `#[kernel]` embedded at compile time.
    pub source: Option<(Arc<Source>, ParsedSource)>,
    /// The programs that have been built from this version, for each device.
    programs: Mutex<Vec<(Device, Arc<Programs>)>>,
    /// The queues that may hold kernel objects of this version.
    queues: Mutex<Vec<WeakQueue>>,
    /// The functions with generics or `#[define]`s that this version or an earlier one has launched. A
    /// reload builds them too.
    launched: Mutex<Vec<Launched>>,
}

/// A function with its generics, and the latest values of its `#[define]`s.
type Launched = (&'static Declaration, Vec<Number>);

impl Version {
    /// Reads a source, and compares it with the declared functions that have no generics.
    pub(super) fn read(
        interface: &'static Interface,
        source: &Arc<Source>,
        files: &Files<'_>,
    ) -> Result<Self> {
        let (text, requests) = source.read(interface, files)?;
        for entry in interface.functions {
            if let Some(declaration) = entry.declaration {
                let arena = Bump::new();
                let unit = &text.units[entry.reading];
                let mirror = Mirror::new(&arena, &unit.types, &declaration.instance);
                compared(declaration, unit, source.kernel_of(entry), &mirror)?;
            }
        }
        let version = Self::new(interface, Some((Arc::clone(source), text)));
        for (reading, request) in requests.iter().enumerate() {
            version.refuse_uncheckable(reading, request, files)?;
        }
        Ok(version)
    }

    pub(super) fn new(
        interface: &'static Interface,
        source: Option<(Arc<Source>, ParsedSource)>,
    ) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            id: COUNT.fetch_add(1, Relaxed),
            interface,
            source,
            programs: Mutex::default(),
            queues: Mutex::default(),
            launched: Mutex::default(),
        }
    }

    /// Returns the declared functions that have no generics.
    fn declarations(&self) -> impl Iterator<Item = (&'static Entry, &'static Declaration)> {
        self.interface
            .functions
            .iter()
            .filter_map(|entry| Some((entry, entry.declaration?)))
    }

    /// Fails if the kernel of a checked function without generics cannot be given run-time checks. Only the functions
    /// whose set of `#[define]`s has the index `reading` in the interface are tried, and `request` is the parser's
    /// input for them.
    fn refuse_uncheckable(
        &self,
        reading: usize,
        request: &Request,
        files: &Files<'_>,
    ) -> Result<()> {
        let Some((source, text)) = &self.source else {
            return Ok(());
        };
        let mut kernels = Vec::new();
        for (entry, declaration) in self
            .declarations()
            .filter(|(entry, it)| entry.reading == reading && it.is_checked)
        {
            let writes = Vec::from_iter(declaration.written.iter().map(|it| it.is_mut));
            kernels.push((
                bindable(&text.units[reading], source.kernel_of(entry))?,
                writes,
            ));
        }
        if kernels.is_empty() {
            return Ok(());
        }
        let kernels = Vec::from_iter(
            kernels
                .iter()
                .map(|(definition, writes)| clbind_checker::KernelToCheck { definition, writes }),
        );
        let refusals = clbind_checker::refusals(request, files, &text.options, &kernels, &show);
        refusals
            .into_iter()
            .flatten()
            .next()
            .map_or(Ok(()), |text| Err(error!(Unsupported, "{text}")))
    }

    /// Builds each function that has no generic and no `#[define]`, and each that the `replaced` version has
    /// launched, so that a bad source never replaces a good one.
    pub(super) fn build(&self, device: &Device, replaced: Option<&Self>) -> Result<()> {
        let earlier = replaced.map_or_else(Arc::default, |old| old.programs_of(device));
        let programs = self.programs_of(device);
        programs.inheriting(&earlier, || self.build_all(device, replaced))
    }

    fn build_all(&self, device: &Device, replaced: Option<&Self>) -> Result<()> {
        // Exceeding the device's limits fails the build only if the kernel was within them in the replaced version. Otherwise
        // the kernel gives its error at launch, so that the other kernels stay usable.
        let check_limits = |declaration, values: &[Number], object: &KernelObject| match check_fits(
            device, object,
        ) {
            Err(error) if replaced.is_some_and(|old| old.fits(device, declaration, values)) => {
                Err(error.in_kernel(&object.name))
            }
            _ => Ok(()),
        };
        let fixed = self.declarations().map(|(_, it)| it);
        let fixed = fixed.filter(|it| it.instance.launch_macros.is_empty());
        let (together, apart): (Vec<_>, Vec<_>) =
            fixed.partition(|it| it.is_checked && self.source.is_some());
        for (declaration, object) in self.build_together(device, &together)? {
            check_limits(declaration, &[], &object)?;
        }
        let launched = replaced.map_or_else(Vec::new, |old| lock(&old.launched).clone());
        let apart = apart.into_iter().map(|it| (it, Vec::new()));
        for (declaration, values) in apart.chain(launched.iter().cloned()) {
            if let Some(object) = self.build_kernel(device, declaration, &values)? {
                check_limits(declaration, &values, &object)?;
            }
        }
        *lock(&self.launched) = launched;
        Ok(())
    }

    /// Builds the kernels of checked functions that have no generic and no `#[define]`, and so share an instance. Those whose
    /// types the device lacks are left out.
    fn build_together(
        &self,
        device: &Device,
        declarations: &[&'static Declaration],
    ) -> Result<Vec<(&'static Declaration, KernelObject)>> {
        let (Some((source, _)), Some(first)) = (&self.source, declarations.first()) else {
            return Ok(Vec::new());
        };
        self.with_kernel(first, |instance, _| {
            let by_name = FxHashMap::from_iter(instance.kernels.iter().map(|it| (it.name, it)));
            let with_kernel = |&declaration: &&'static Declaration| {
                let kernel = *by_name.get(source.kernel_of(self.entry(declaration)?))?;
                kernel.check_extensions(device.driver()).ok()?;
                Some((declaration, kernel))
            };
            let (declarations, kernels): (Vec<_>, Vec<_>) =
                declarations.iter().filter_map(with_kernel).unzip();
            let programs = self.programs_of(device);
            match programs.checked_kernels(device.driver(), instance, &kernels) {
                Ok(objects) => Ok(declarations.into_iter().zip(objects).collect()),
                Err((position, error)) => Err(in_kernel(
                    error,
                    kernels.get(position).map_or("", |it| it.name),
                )),
            }
        })
    }

    /// Returns whether a function's kernel builds, and is within the device's limits.
    fn fits(&self, device: &Device, declaration: &Declaration, values: &[Number]) -> bool {
        match self.build_kernel(device, declaration, values) {
            Ok(Some(object)) => check_fits(device, &object).is_ok(),
            Ok(None) | Err(_) => false,
        }
    }

    /// Builds a function's kernel, unless the device lacks its types.
    fn build_kernel(
        &self,
        device: &Device,
        declaration: &Declaration,
        values: &[Number],
    ) -> Result<Option<KernelObject>> {
        let programs = self.programs_of(device);
        self.with_kernel(declaration, |instance, kernel| {
            // A kernel whose types the device lacks gives its error at launch, so that the others stay
            // usable.
            if kernel.check_extensions(device.driver()).is_err() {
                return Ok(None);
            }
            let variant = declaration.is_checked.then_some(Variant::Lean);
            match programs.kernel(device.driver(), instance, kernel, values, variant) {
                Ok((object, _)) => Ok(Some(object)),
                Err(error) => Err(in_kernel(error, kernel.name)),
            }
        })
    }

    /// Builds a function's kernel, and returns a new kernel object for `queue` to keep.
    pub(super) fn kernel(
        &self,
        declaration: &'static Declaration,
        queue: &Queue,
        values: &[Number],
        variant: Option<Variant>,
    ) -> Result<(KernelObject, Arc<Built>)> {
        let mut queues = lock(&self.queues);
        queues.retain(|known| known.is_alive_and_is_not(queue));
        queues.push(WeakQueue::of(queue));
        drop(queues);
        let device = queue.device().driver();
        let programs = self.programs_of(queue.device());
        let built = self.with_kernel(declaration, |instance, kernel| {
            programs.kernel(device, instance, kernel, values, variant)
        })?;
        if !values.is_empty()
            || self
                .entry(declaration)
                .is_some_and(|it| it.declaration.is_none())
        {
            let mut launched = lock(&self.launched);
            launched.retain(|known| known.0.instance.id != declaration.instance.id);
            launched.push((declaration, values.into()));
        }
        Ok(built)
    }

    /// Returns this version's cache of programs for a device.
    fn programs_of(&self, device: &Device) -> Arc<Programs> {
        let mut all = lock(&self.programs);
        let known = all
            .iter()
            .find(|known| known.0 == *device)
            .map(|known| Arc::clone(&known.1));
        known.unwrap_or_else(|| {
            let programs = Arc::default();
            all.push((device.clone(), Arc::clone(&programs)));
            programs
        })
    }

    /// Returns the interface's entry for a declared function.
    pub(super) fn entry(&self, declaration: &Declaration) -> Option<&'static Entry> {
        self.interface
            .functions
            .iter()
            .find(|entry| entry.name == declaration.name)
    }

    /// Compares a function's kernel with its declaration, and then calls `work` with all that the program is built
    /// from and with the kernel's signature.
    fn with_kernel<T>(
        &self,
        declaration: &Declaration,
        work: impl FnOnce(&Instance<'_>, &KernelSignature<'_>) -> Result<T>,
    ) -> Result<T> {
        let Some(((source, text), entry)) = self.source.as_ref().zip(self.entry(declaration))
        else {
            let built_in = declaration.built_in.filter(|_| self.source.is_none());
            let (instance, slot) = built_in
                .ok_or_else(|| error!(InvalidArgument, "it is no function of this program."))?;
            return work(instance, &instance.kernels[slot]);
        };
        let arena = Bump::new();
        let unit = &text.units[entry.reading];
        let mirror = Mirror::new(&arena, &unit.types, &declaration.instance);
        let kernel = compared(declaration, unit, source.kernel_of(entry), &mirror)?;

        // Functions with the same generics and `#[define]`s share one program, and so share its variables at program
        // scope.
        let functions = self.interface.functions.iter();
        let sharing = functions.filter(|it| it.reading == entry.reading);
        let declared = FxHashSet::from_iter(sharing.map(|it| source.kernel_of(it)));
        let kernels = unit
            .kernels
            .iter()
            .filter(|it| declared.contains(&*it.name));
        let kernels = Vec::from_iter(kernels.filter_map(|kernel| mirror.kernel(kernel)));
        let embedded = &unit.embedded;
        let source = build::EmbeddedSource {
            text: &embedded.text,
            file_names: &Vec::from_iter(embedded.file_names.iter().map(String::as_str)),
            runs: &embedded.runs,
            inline: ("", &[]),
            options: &text.options,
            macro_names: &unit.macro_names.join(" "),
            declared_names: &unit.declared_names.join(" "),
            has_state: unit.has_state,
        };
        let mut instance = Instance::new(
            self.id.into(),
            &source,
            Signatures {
                kernels: &kernels,
                ..*declaration.instance
            },
        );
        instance.is_loaded = true;
        work(&instance, &kernel)
    }
}

/// Names the kernel whose build has failed. A mismatch may be about another kernel, and names that already.
fn in_kernel(error: Error, name: &str) -> Error {
    match error.kind() {
        ErrorKind::Mismatch => error,
        _ => error.in_kernel(name),
    }
}

/// Compares a function's kernel with its declaration, and returns the kernel's signature.
fn compared<'a>(
    declaration: &Declaration,
    unit: &'a Unit,
    name: &str,
    mirror: &Mirror<'a>,
) -> Result<KernelSignature<'a>> {
    let read = bindable(unit, name)?;
    let kernel = mirror.kernel(read).ok_or_else(|| {
        error!(Mismatch, "kernel `{}`: with these generics, one of its types is empty or passes the limit of 1 GiB. Choose other lengths.", read.name)
    })?;
    compare(declaration, &unit.signature(read), &kernel)?;
    Ok(kernel)
}

impl Drop for Version {
    fn drop(&mut self) {
        lock(&self.programs).clear();
        for queue in lock(&self.queues).iter().filter_map(WeakQueue::upgrade) {
            // Skip a queue whose context is still running work for which a wait has timed out. Another thread may
            // hold the queue's lock until that work ends, which may be never.
            if !queue.has_overdue_work() {
                QueueLock::new(&queue).state.kernels.drop_evicted();
            }
        }
    }
}
